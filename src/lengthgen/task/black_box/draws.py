"""What a sampler's prompts show of the promises that it keeps.

A function may answer words that its task never draws, and the verdict must not rest on those.
"""

from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np

from lengthgen.automata.graph import ABSENT, Letters
from lengthgen.automata.moore import Moore
from lengthgen.core.vocabulary import Bools, Floats

_NEVER_IN = 25
"""What would have come up so often by chance, and never did, is taken to be avoided."""
_LONGEST_FACTOR = 12
_MOST_OF_A_MARKER = 4


class Draws:
    """`short` has prompts of every length up to some, and `long` a few of far greater lengths.

    They are not `binding` if the task says itself which words are inputs.
    """

    def __init__(
        self, letters: int, short: Sequence[Letters], long: Sequence[Letters], *, binding: bool
    ) -> None:
        self.short, self.long, self.binding = short, long, binding
        self.all = [*short, *long]
        self._text = "\0".join(map(_as_text, self.all))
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
        starts = {word[start : start + _LONGEST_FACTOR] for start in range(len(word))}
        for start in starts:
            expected = len(self._text) * self._shares[list(start)].cumprod()
            if _as_text(start[: np.count_nonzero(expected >= _NEVER_IN)]) not in self._text:
                return True
        return False

    def at_least(self, machine: Moore) -> Moore:
        """Only the transitions that prompts took, and the states in which they ended."""
        if not self.binding:
            return machine
        taken, ended = _traffic(machine, self.all)
        return _part_of(machine, taken > 0, ended > 0)

    def at_most(self, machine: Moore) -> Moore:
        """All but the transitions and the last states that prompts avoid."""
        if not self.binding:
            return machine
        taken, ended = _traffic(machine, self.all)
        could_take = taken.sum(axis=1, keepdims=True) * self._shares
        # Long prompts are of few lengths, so only short ones could have ended anywhere.
        visits = _traffic(machine, self.short)[0].sum(axis=1)
        could_end = visits * len(self.short) / sum(map(len, self.short))
        return _part_of(
            machine, (taken > 0) | (could_take < _NEVER_IN), (ended > 0) | (could_end < _NEVER_IN)
        )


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
