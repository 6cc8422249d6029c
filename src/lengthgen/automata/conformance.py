"""Words on which a function is likely to differ from a machine, if it differs at all.

Random words alone let majority pass for a clamped counter. So the tests also hold long runs of
loops, pumped against each other to near ties, and every prefix of some long words.
"""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from lengthgen.automata.graph import ABSENT, Letters, follow, shortest_ways_to, shortest_words
from lengthgen.automata.moore import Moore

_SHORT_WORDS = 400
_EDGE_TESTS = (150, 2_400)
"""Most hypotheses fall to the first few, which spares making the rest."""
_LETTERS_PER_ROUND = 24_000
_WORDS_PER_ROUND = (6, 200)
_SWEEP_LENGTH = 420
_LETTERS_IN_RUNS, _FULL_LENGTH = 700_000, 4_000
"""Shorter tests get a smaller share."""
_LOOP_LENGTH = 6


def conformance_tests(
    machine: Moore, longest: int, rng: np.random.Generator
) -> Iterator[list[Letters]]:
    """Rounds of words of up to this length, the cheap ones first."""
    for words in _rounds(Walker(machine, rng), longest):
        yield [word for word in words if len(word) <= longest]


def _rounds(walker: "Walker", longest: int) -> Iterator[list[Letters]]:
    letters = len(walker.machine.alphabet)
    yield list(islice(_all_words(letters), max(_SHORT_WORDS, 1 + letters)))
    yield from map(walker.through_edges, _EDGE_TESTS)
    least, most = _WORDS_PER_ROUND
    for halvings in range(max(0, int(math.log2(longest / 12))), -1, -1):
        length = longest >> halvings
        count = min(most, max(least, _LETTERS_PER_ROUND // length))
        words = [make(length) for make in (walker.wandering, walker.pumped) for _ in range(count)]
        yield [*words, *map(walker.edited, words[:: 3 if walker.is_partial else 8])]
    # A function may hang on one exact count, which prefixes pass through and pumping jumps over.
    word = walker.walk(0, min(longest, _SWEEP_LENGTH), math.inf)
    yield [walker.completed(word[:end]) for end in range(len(word))]
    run = min(longest, math.isqrt(2 * _LETTERS_IN_RUNS * longest // _FULL_LENGTH // letters))
    for letter in range(letters):
        word = walker.run(letter, run)
        yield [walker.completed(word[:end]) for end in range(len(word))]


def _all_words(letters: int) -> Iterator[Letters]:
    queue: list[Letters] = [()]
    for word in queue:
        yield word
        queue += [(*word, letter) for letter in range(letters)][: _SHORT_WORDS + letters]


class Walker:
    """Draws words along a machine's edges."""

    def __init__(self, machine: Moore, rng: np.random.Generator) -> None:
        self.machine, self._table, self._rng = machine, machine.table, rng
        self._random = random.Random(rng.random())  # NumPy is slow to give one number at a time
        self._letters = len(machine.alphabet)
        self._words = shortest_words(self._table)
        ends = (state for state, output in enumerate(machine.outputs) if output is not None)
        self._ways_out = shortest_ways_to(self._table, ends)
        self._allowed = [[a for a, to in enumerate(row) if to != ABSENT] for row in self._table]
        # A run that has ended, or whose answer is settled, has little more to show.
        is_over = [set(row) <= {state, ABSENT} for state, row in enumerate(self._table)]
        self._lively = [
            [letter for letter in allowed if not is_over[row[letter]]] or allowed
            for row, allowed in zip(self._table, self._allowed, strict=True)
        ]
        self.is_partial = any(ABSENT in row for row in self._table)

    def completed(self, word: Letters) -> Letters:
        """The word, led on to a state that has an output."""
        return word + self._ways_out.get(follow(self._table, word), ())

    def walk(self, state: int, length: int, evenness: float = 1, *, lively: bool = True) -> Letters:
        """The lower `evenness`, the more some letters are favoured over others."""
        letters, shares = range(self._letters), None
        if evenness != math.inf:
            shares = [self._random.gammavariate(evenness, 1) + 1e-9 for _ in letters]
        options = self._lively if lively else self._allowed
        word: list[int] = []
        for wish in self._random.choices(letters, shares, k=length):
            if not (choices := options[state]):
                break
            word.append(wish if wish in choices else choices[self._below(len(choices))])
            state = self._table[state][word[-1]]
        return tuple(word)

    def run(self, letter: int, length: int) -> Letters:
        """This letter wherever it is allowed."""
        word, state = list[int](), 0
        while len(word) < length and (choices := self._allowed[state]):
            word.append(letter if letter in choices else choices[self._below(len(choices))])
            state = self._table[state][word[-1]]
        return tuple(word)

    def through_edges(self, most: int) -> list[Letters]:
        """Each edge, absent ones too, followed by short random suffixes."""
        edges = [(state, letter) for state in self._words for letter in range(self._letters)]
        order = self._rng.permutation(len(edges)).tolist() * max(2, min(24, most // len(edges)))
        words = []
        for state, letter in (edges[number] for number in order[:most]):
            target = self._table[state][letter]
            # Past an absent edge, go on as if the letter had been skipped.
            start = state if target == ABSENT else target
            suffix = self.walk(start, self._below(12), lively=self._below(2) == 0)
            ending = self._ways_out.get(follow(self._table, suffix, start), ())
            words.append((*self._words[state], letter, *suffix, *ending))
        return words

    def wandering(self, length: int) -> Letters:
        """Up to three walks in a row, each with its own liking for letters."""
        word = self._words[self._below(len(self._words))] if self._below(2) else ()
        parts = 1 + self._below(3)
        for _ in range(parts):
            size = (length - len(word)) * (6 + self._below(4)) // (10 * parts)
            evenness = (0.2, 1, math.inf)[self._below(3)]
            state = follow(self._table, word)
            word += self.walk(state, max(0, size), evenness, lively=self._below(4) > 0)
        return self.completed(word)

    def pumped(self, length: int, starts: Sequence[int] | None = None) -> Letters:
        """`u x^k y^j v`, or up to four runs. Often the runs are within a few letters of a tie."""
        starts = starts or range(len(self._table))
        word = self._words[starts[self._below(len(starts))]]
        runs = 1 + self._below(4)
        size = max(0, length - len(word)) * (6 + self._below(4)) // (10 * runs)
        for _ in range(runs):
            way, loop = self._lasso(follow(self._table, word))
            letters = size + self._below(5) - 2 if self._below(2) else self._below(size + 1)
            word += way + loop * (letters // max(1, len(loop)))
            word += self.walk(follow(self._table, word), self._below(3))
        return self.completed(word + self.walk(follow(self._table, word), self._below(6)))

    def edited(self, word: Letters) -> Letters:
        """With one letter added, dropped or changed, which may break the promise."""
        place = self._below(len(word) + 1)
        added = (self._below(self._letters),) * self._below(2)
        return word[:place] + added + word[place + (not added or self._below(2)) :]

    def _lasso(self, state: int) -> tuple[Letters, Letters]:
        """A short pattern that can be repeated for ever, and the way to where it can."""
        pattern = self.walk(state, 1 + self._below(_LOOP_LENGTH) * self._below(2), 0.5)
        seen, reached = set(), state
        while reached != ABSENT and reached not in seen:
            seen.add(reached)
            reached = follow(self._table, pattern, reached)
        if reached != ABSENT:
            return (), pattern
        word, places = self.walk(state, 2 * _LOOP_LENGTH + len(self._table), 0.5), {state: 0}
        for place, letter in enumerate(word, start=1):
            state = self._table[state][letter]
            if state in places:
                return word[: places[state]], word[places[state] : place]
            places[state] = place
        return word, ()

    def _below(self, limit: int) -> int:
        return int(self._random.random() * limit)
