"""What a sampler's prompts show of the promises that it keeps.

A function may answer words that its task never draws, and the verdict must not rest on those.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, chain

import numpy as np

from lengthgen.automata.graph import ABSENT, Letters
from lengthgen.automata.moore import Moore, Output
from lengthgen.core.vocabulary import Bools, Floats, Vocabulary

_NEVER_IN = 25
"""What would have come up so often by chance, and never did, is taken to be avoided."""
_LONGEST_FACTOR = 12
_MOST_OF_A_MARKER = 4
_END = "\0"
"""Stands before and after each prompt."""


class Draws:
    """`short` has prompts of every length up to some, and `long` a few of far greater lengths.

    They are not `binding` if the task says itself which words are inputs. With `every_prefix`, an
    answer is due after each letter.
    """

    def __init__(
        self,
        alphabet: Vocabulary,
        short: Sequence[Letters],
        long: Sequence[Letters],
        *,
        binding: bool,
        every_prefix: bool,
    ) -> None:
        self._every_prefix = every_prefix
        self._occurrences = cache(self._count)
        self.short, self.long, self.binding = short, long, binding
        self.all = [*short, *long]
        self._text = _END.join(["", *map(_as_text, self.all), ""])
        self.grammar = self._grammar(alphabet) if binding else None
        """The form of the prompts, if they have one: keys before values, and so on."""
        letters = len(alphabet)
        counts = np.bincount(np.fromiter(chain(*self.all), np.int64), minlength=letters)
        self._shares = counts / max(1, counts.sum())
        most_short, most_long = (_most_of_each(letters, part) for part in (short, long))
        is_marker = (most_long <= most_short) & (most_short <= _MOST_OF_A_MARKER)
        self._most = np.where(is_marker, most_short, np.inf)

    def avoids(self, word: Letters) -> bool:
        """Whether the word has a part that prompts never have, or more of some letter than any."""
        if not self.binding:
            return False
        if (_most_of_each(len(self._most), [word]) > self._most).any():
            return True
        text = _END + _as_text(word) + ("" if self._every_prefix else _END)
        factors = {text[start : start + _LONGEST_FACTOR] for start in range(len(text))}
        return any(map(self._is_avoided, factors))

    def at_least(self, machine: Moore) -> Moore:
        """Only the transitions that prompts took, and the states in which they ended."""
        if not self.binding:
            return machine
        taken, ended = _traffic(machine, self.all)
        return _part_of(machine, taken > 0, (ended > 0) | self._every_prefix)

    def at_most(self, machine: Moore) -> Moore:
        """All but the transitions and the last states that prompts avoid."""
        if not self.binding:
            return machine
        taken, ended = _traffic(machine, self.all)
        could_take = taken.sum(axis=1, keepdims=True) * self._shares
        # Long prompts are of few lengths, so only short ones could have ended anywhere.
        visits = _traffic(machine, self.short)[0].sum(axis=1)
        could_end = visits * len(self.short) / sum(map(len, self.short))
        ends = (ended > 0) | (could_end < _NEVER_IN) | self._every_prefix
        return _part_of(machine, (taken > 0) | (could_take < _NEVER_IN), ends)

    def _grammar(self, alphabet: Vocabulary) -> Moore | None:
        """The words without any factor of two or three symbols that prompts avoid."""
        text = self._text
        counts = Counter(text[at : at + n] for n in (1, 2, 3) for at in range(len(text) - n + 1))
        counts[""] = len(text)
        common = [each for each, count in counts.items() if count >= _NEVER_IN]
        symbols = [each for each in common if len(each) == 1]
        avoided = {
            start + last
            for start in common
            for last in symbols
            if 0 < len(start) < 3 and _END not in start[1:] and not counts[start + last]
            if counts[start] * counts[start[1:] + last] >= _NEVER_IN * counts[start[1:]]
        }
        starts = {each[:end] for each in avoided for end in range(len(each))}

        def after(recent: str, symbol: str) -> str | None:
            ends = [(recent + symbol)[cut:] for cut in range(len(recent) + 2)]
            return next(filter(starts.__contains__, ends)) if avoided.isdisjoint(ends) else None

        def ending(recent: str) -> Output | None:
            return () if self._every_prefix or after(recent, _END) is not None else None

        if not any(each.strip(_END) for each in avoided):
            return None
        start = after("", _END) or ""
        return Moore.explore(alphabet, start, lambda at, a: after(at, _as_text((a,))), ending)

    def _is_avoided(self, factor: str) -> bool:
        """Whether its shortest start that never occurs should have, going by that start's parts."""
        count = self._occurrences
        starts = (factor[:end] for end in range(2, len(factor) + 1))
        absent = next((each for each in starts if not count(each)), None)
        if absent is None or absent[0] == absent[-1] == _END:  # short words settle nothing
            return False
        return count(absent[:-1]) * count(absent[1:]) >= _NEVER_IN * count(absent[1:-1])

    def _count(self, factor: str) -> int:
        return len(re.findall(f"(?={re.escape(factor)})", self._text))


def _as_text(word: Letters) -> str:
    return "".join([chr(letter + 1) for letter in word])


def _most_of_each(letters: int, words: Sequence[Letters]) -> Floats:
    counts = [np.bincount(np.array(word, np.int64), minlength=letters) for word in words]
    return np.asarray(np.max([np.zeros(letters), *counts], axis=0))


def _traffic(machine: Moore, words: Sequence[Letters]) -> tuple[Floats, Floats]:
    """How often these words take each transition, and end in each state."""
    table = machine.transitions.tolist()
    taken, ended = np.zeros(machine.transitions.shape), np.zeros(len(table))
    for word in words:
        run = list(accumulate(word, lambda state, letter: table[state][letter], initial=0))
        np.add.at(taken, (run[:-1], list(word)), 1)
        ended[run[-1]] += 1
    return taken[:ABSENT], ended[:ABSENT]


def _part_of(machine: Moore, edges: Bools, ends: Bools) -> Moore:
    table = np.where(edges, machine.table, ABSENT).tolist()
    outputs = [each if kept else None for each, kept in zip(machine.outputs, ends, strict=True)]
    return Moore(machine.alphabet, table, outputs)
