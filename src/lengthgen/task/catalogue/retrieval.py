"""The six retrieval tasks of Jobanputra et al. (2025)."""

from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from lengthgen.core.vocabulary import EOS, Bools, Ints
from lengthgen.crasp import Builder, Program, count
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import StringTask
from lengthgen.task.catalogue import Entries
from lengthgen.task.catalogue.programs.neighbours import neighbour_is
from lengthgen.task.claims import Claim, Impossible, Solved
from lengthgen.task.domain import Domain, Strings
from lengthgen.task.recipes import Changes, Tuning, sized
from lengthgen.task.sizes import Resizable, first_letters, letters

Occurrence: TypeAlias = Literal["unique", "first", "last"]
Side: TypeAlias = Literal["left", "right"]

_ASK = "?"
_MOST_OCCURRENCES = 5

_LAST = Impossible(
    "outside-crasp",
    "Take the query `c`, and put `a` or `b` on both sides of each occurrence, with long runs of "
    "`a` between them. The answer is then the latest of two kinds of event. It can lie beyond any "
    "look-back, and counts do not say which kind came last.",
    "Jobanputra et al. (2025)",
)
_LEFT = Impossible(
    "outside-crasp",
    "With the query `c`, the answer to `w c a ? c` is the last letter of `w`, a word over `a` and "
    "`b`. Without positions, counts do not say which of the two came last.",
    "by the decision procedure of Yang et al. (2026), on the inputs of the witness",
)


class Retrieval(StringTask):
    """`b c a d ? c` is answered by `b` (left) or `a` (right). The length is the whole prompt's.

    The query never stands at either end of the context. Other letters may repeat.
    """

    usual_pe = "learned"
    separator = False
    train_length = 30

    def __init__(self, spec: TaskSpec, size: int, occurrence: Occurrence, side: Side) -> None:
        which = "only" if occurrence == "unique" else occurrence
        description = f"The letter {side} of a query's {which} occurrence, among {size} letters."
        self._letters = first_letters(size)
        super().__init__(spec, description, [*self._letters, _ASK])
        self._occurrence, self._side = occurrence, side
        self._fewest = 1 if occurrence == "unique" else 2
        self.tuning = Tuning(
            fast=Changes(heads=4, width=64),
            paper=sized(4, 4, 256, 1e-3) if occurrence == "last" else sized(2, 4, 64, 1e-3),
        )

    def has_length(self, length: int) -> bool:
        return length >= self._fewest + 4

    def prompts(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        size, inner = len(self._letters), length - 4
        most = 1 if self._occurrence == "unique" else min(inner, _MOST_OCCURRENCES)
        times = rng.integers(self._fewest, most + 1, size=(count, 1))
        # Each letter as its distance from the query.
        prompts = rng.integers(1, size, size=(count, length))
        prompts[:, 1:-3] *= rng.permuted(np.arange(inner) >= times, axis=1)
        prompts[:, -1] = 0
        prompts = (prompts + rng.integers(size, size=(count, 1))) % size
        prompts[:, -2] = self.alphabet[_ASK]
        return prompts

    def valid(self, prompts: Ints) -> Bools:
        length = prompts.shape[1]
        if not self.has_length(length):
            return np.zeros(len(prompts), bool)
        asks_once = (prompts == self.alphabet[_ASK]) == (np.arange(length) == length - 2)
        found = prompts[:, :-2] == prompts[:, -1:]
        times = found.sum(axis=1)
        often_enough = times == 1 if self._occurrence == "unique" else times > 1
        return np.asarray(asks_once.all(axis=1) & often_enough & ~found[:, 0] & ~found[:, -1])

    def answers(self, prompts: Ints) -> Ints:
        found = prompts[:, :-2] == prompts[:, -1:]
        places = found.argmax(axis=1)
        if self._occurrence == "last":
            places = found.shape[1] - 1 - found[:, ::-1].argmax(axis=1)
        return np.take_along_axis(prompts, places[:, None] + (-1 if self._side == "left" else 1), 1)

    def domain(self, longest: int) -> Domain:
        return _Contexts(self)

    def claim(self, *, positions: bool) -> Claim:
        if self._occurrence == "last":
            return _LAST
        return _LEFT if self._side == "left" and not positions else Solved(self._program())

    def _program(self) -> Program:
        builder = Builder(self.alphabet.tokens)
        since = builder.rule("Since", count(count(builder.letter(_ASK)) > 0))
        beside = neighbour_is(builder, self._letters, self._letters, left=self._side == "left")
        for letter in self._letters:
            builder.next(letter, (since == 2) & beside[letter])
        builder.next(EOS, since == 3)
        return builder.build()


class _Contexts(Strings):
    def __init__(self, task: Retrieval) -> None:
        super().__init__(len(task.alphabet), task.answers, task.valid)

    def viable(self, prefixes: Ints, size: int, length: int) -> Bools:
        return np.asarray((prefixes[:, -1] == self.symbols - 1) == (prefixes.shape[1] == size - 1))

    def repaired(self, words: Ints, rng: np.random.Generator) -> Ints:
        """With `?` in its place, and a query that occurs but not at the ends."""
        if (size := words.shape[1]) < 5:
            return words
        ask = self.symbols - 1
        words = words % ask
        query = words[:, rng.integers(1, size - 3), None]
        ends = words[:, [0, -3]]
        words[:, [0, -3]] = np.where(ends == query, (query + 1) % ask, ends)
        words[:, -2], words[:, -1:] = ask, query
        return words


_OCCURRENCES: tuple[Occurrence, ...] = ("unique", "first", "last")
_SIDES: tuple[Side, ...] = ("left", "right")

ENTRIES: Entries = {
    f"retrieve_{occurrence}_{side}": Resizable(
        letters(16, least=3), plain=partial(Retrieval, occurrence=occurrence, side=side)
    )
    for occurrence in _OCCURRENCES
    for side in _SIDES
}
