"""A format that adds index hints to the examples of another, so that the two can be compared."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import EOS, Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.domain import Case, Domain
from lengthgen.task.formats.hinted_words import HintedWords
from lengthgen.task.formats.hints import HINTS, rising_numbers
from lengthgen.task.layout import Continuation, Examples
from lengthgen.task.recipes import Changes

HintSource: TypeAlias = Callable[[int, int], Ints]
"""From a number of places and one of examples, to rising hints for each example."""

HINTED = Changes(width=64, steps=6_000, muon_rate=0.01, curriculum=0.3, learning_rate=6e-3)
"""The recipe `fast` for formats with hints."""
LOOK_UP = HINTED | Changes(heads=4, steps=4_000)
"""The same where each step of the answer is one look-up."""


class HintedRewrite(Task):
    """Its lengths and its distribution are those of `plain`, for as long as the hints last."""

    usual_pe = "learned"
    scores_final_answer = True
    train_length = 16
    longest: int = len(HINTS)
    padding = 0
    """Places that get a hint, before those of the plain prompt."""
    assumptions = (
        f"The format has {len(HINTS)} index hints, so it exists only for inputs with at most that "
        "many places, and the verdict goes no further.",
    )

    def __init__(
        self, spec: TaskSpec, plain: Task, description: str, answer_tokens: Sequence[str] = ()
    ) -> None:
        self.plain = plain
        letters = plain.alphabet.tokens
        self.hints = unused(HINTS, letters)
        super().__init__(
            spec,
            name=f"{spec.name}:{spec.format}",
            description=description,
            letters=[*letters, *self.hints],
            answer_tokens=[*answer_tokens, EOS],
            layout=Continuation(),
        )
        self.summary = plain.summary
        self.inputs, self.stress_tests = plain.inputs, plain.stress_tests
        self.description += self.remark_on(spec.inputs)
        self.tuning = plain.tuning._replace(fast=LOOK_UP)

    @abstractmethod
    def rewrite(self, examples: Examples, hints_for: HintSource) -> Examples: ...

    def _hinted(self, lengths: range) -> range:
        return range(lengths.start, min(lengths.stop, self.longest + 1))

    def has_length(self, length: int) -> bool:
        return length in self.mixture(range(length, length + 1))

    def mixture(self, lengths: range) -> dict[int, float]:
        return self.plain.mixture(self._hinted(lengths))

    def require_testable(self, lengths: range) -> None:
        if lengths[-1] > self.longest:
            raise LengthgenError(
                f"`{self.name}` has {len(HINTS)} index hints, too few for length {lengths[-1]}",
                f"use a `--test-length` of {self.longest} at most, and a `--train-length` below it",
            )
        self.plain.require_testable(lengths)

    def draw(self, length: int, count: int, rng: np.random.Generator, among: range) -> Examples:
        return self._with_hints(self.plain.draw(length, count, rng, self._hinted(among)), rng)

    def typical_example(self, lengths: range, rng: np.random.Generator) -> Examples:
        self.require_lengths(lengths)
        return self._with_hints(self.plain.typical_example(self._hinted(lengths), rng), rng)

    def domain(self, longest: int) -> Domain | None:
        def with_hints(case: Case, word: Ints, hints: Ints) -> Examples:
            return self.rewrite(case.as_examples(), lambda *_: hints)

        plain, first = self.plain.domain(longest), self.vocabulary[self.hints[0]]
        return plain and HintedWords(plain, first, with_hints, padding=self.padding)

    def _with_hints(self, examples: Examples, rng: np.random.Generator) -> Examples:
        first = self.vocabulary[self.hints[0]]
        return self.rewrite(examples, lambda size, rows: first + rising_numbers(size, rows, rng))


def plain_spec(spec: TaskSpec) -> TaskSpec:
    return spec.model_copy(update={"format": "plain"})


def unused(names: Sequence[str], taken: Sequence[str]) -> Sequence[str]:
    """The names, with as many `_` before each as keeps them apart from a user's letters."""
    while not set(taken).isdisjoint(names):
        names = [f"_{name}" for name in names]
    return names


def interleaved(*rows: Ints) -> Ints:
    count, size = rows[0].shape
    return np.stack(rows, axis=2).reshape(count, size * len(rows))
