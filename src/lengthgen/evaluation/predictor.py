"""The one interface through which models, programs and functions answer a task's inputs."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from lengthgen.core.errors import LengthgenError, located, require_between
from lengthgen.core.options import MAX_MODEL_LENGTH
from lengthgen.core.vocabulary import EOS, Bools, Floats, Ints, Word
from lengthgen.results.records import Setting, WordResult
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task
from lengthgen.task.formats.language import ACCEPT, REJECT
from lengthgen.task.layout import UNSCORED, Batch, Continuation, Examples

Tokens: TypeAlias = tuple[str, ...]
Words: TypeAlias = Sequence[tuple[str, Word]]
"""Each with the place where it was given, for errors."""

UNKNOWN = "unknown"
SLACK = 2
"""A model may write this many times as much as the right answer, before it is cut off."""


def scored_columns(batch: Batch) -> Ints:
    return np.flatnonzero((batch.targets != UNSCORED).any(axis=0))


def writes_answers(task: Task) -> bool:
    """Whether an answer is generated up to `<eos>`, and not read at fixed positions."""
    return isinstance(task.layout, Continuation)


@dataclass(frozen=True)
class Questions:
    """Examples of one length."""

    task: Task
    length: int
    examples: Examples
    keys: tuple[int, ...] = ()
    """With a row's number, they seed its few-shot examples. Without them all rows get the same."""
    first: int = 0
    """The number of the first row."""

    def __len__(self) -> int:
        return len(self.examples.prompts)

    def __getitem__(self, rows: slice) -> "Questions":
        part = Examples(*(each[rows] for each in self.examples))
        return Questions(self.task, self.length, part, self.keys, self.first + rows.start)

    @cached_property
    def batch(self) -> Batch:
        return self.task.layout.batch(self.examples, self.task.vocabulary)

    @cached_property
    def columns(self) -> Ints:
        return scored_columns(self.batch)

    @cached_property
    def targets(self) -> Ints:
        """What is due in the scored columns: each answer, and the `<eos>` after a written one."""
        return self.batch.targets[:, self.columns]

    @cached_property
    def scored(self) -> Bools:
        return np.not_equal(self.targets, UNSCORED)

    def spread(self, marks: Sequence[bool] | Bools) -> Bools:
        """One value for each scored token, row after row, laid out like `targets`."""
        spread = np.zeros_like(self.scored)
        spread[self.scored] = marks
        return spread


class Marks(NamedTuple):
    wrong: Bools
    """Laid out like the targets."""
    chosen: Callable[[int], Tokens]
    """The model's tokens in a row, with any `<eos>`."""


class Predictor(ABC):
    """A model together with the task that it is asked."""

    pe = arch = UNKNOWN
    parameters = 0
    run_settings: RunSettings | None = None
    """If it was trained here."""
    own_task: Task | None = None
    """The task of its run, if it is asked that one's inputs."""
    trained_on: str | None = None
    """The name of its own task, if it is asked another."""
    usual_examples = 200
    """In each bin."""
    rows_at_once: int | None = None
    """Set where a call is slow, so that progress and the clock are looked at in between."""
    teacher_forced = True
    """Whether each token is marked given the right ones before it."""
    may_have_seen_examples = True
    """If so, a file's training lengths are tested on its held-out rows alone."""

    def __init__(self, task: Task | None) -> None:
        self._task = task
        self.name = "the model"
        self.settings: dict[str, Setting] = {}
        """How it is asked, as a score records that."""

    @property
    def task(self) -> Task:
        if self._task is None:
            raise LengthgenError(
                f"`{self.name}` has no task of its own", "name one with `--task` or `--regex`"
            )
        return self._task

    @abstractmethod
    def mark(self, questions: Questions) -> Marks:
        """A row has no wrong token exactly if greedy decoding gives the right answer."""

    @abstractmethod
    def answer(self, prompt: Ints) -> Tokens:
        """The labels for a prompt, or what greedy decoding writes, with `<eos>` unless cut off."""

    def mark_each(self, pieces: Iterable[Questions]) -> Iterator[tuple[Questions, Marks]]:
        return ((each, self.mark(each)) for each in pieces)

    def margins(self, questions: Questions) -> Floats:
        """For each row: negative if it is wrong, and NaN if the model cannot read it."""
        return np.where(self.mark(questions).wrong.any(axis=1), -1.0, 1.0)

    def completions(self, questions: Questions, marks: Marks, rows: Ints) -> list[Tokens]:
        """What greedy decoding writes in these wrong rows, with `<eos>` unless cut off."""
        return list(map(marks.chosen, rows.tolist()))

    def mistake(self, question: Questions, deadline: float = math.inf) -> Tokens | None:
        """Its answer to one input alone, if that is wrong. It may be cut off after the error."""
        marks = self.mark(question)
        return marks.chosen(0) if marks.wrong.any() else None

    def require_length(self, length: int) -> None:
        """Raise unless it has the positions for examples up to this length."""
        return

    def longest_usable(self, most: int) -> int:
        """The greatest length that a search tries by default."""
        return most

    def prepare(self, pieces: Iterable[Questions]) -> None:
        """Comes before any other use. It may look through what it will be asked, and raise."""
        return

    def computing(self) -> AbstractContextManager[None]:
        """Spans its use, to make the results repeatable."""
        return nullcontext()

    def notes(self) -> list[str]:
        """How it was asked, for the report."""
        return []

    def first_prompt(self) -> str | None:
        """If it reads text."""
        return None

    def run(
        self, words: Words, *, trace: bool, generate: int | None, stop: int | str | None
    ) -> list[WordResult]:
        if trace:
            raise LengthgenError(
                "`--trace` is for programs", "`lengthgen inspect` looks into a model"
            )
        if generate is not None:
            raise LengthgenError(
                "`--generate` is for programs and compiled models", "other models answer in full"
            )
        task, results = self.task, []
        for place, word in words:
            with located(place):
                tokens = tuple(map(str, task.alphabet.split(word)))
                require_between("the length", len(tokens), 0, MAX_MODEL_LENGTH)
                said, cut_off = without_end(task, self.answer(task.alphabet.encode(tokens)))
            accepted = said == (ACCEPT,) if task.spec.format == "recognition" else None
            is_a_verdict = accepted is not None and said in ((ACCEPT,), (REJECT,))
            output = None if is_a_verdict else said
            results.append(
                WordResult(word=tokens, accepted=accepted, output=output, cut_off=cut_off or None)
            )
        return results


def without_end(task: Task, said: Tokens) -> tuple[Tokens, bool]:
    """An answer less its `<eos>`, and whether it was cut off before one."""
    if not writes_answers(task):
        return said, False
    return (said[:-1], False) if said[-1:] == (EOS,) else (said, True)


def up_to_first_error(question: Questions, marks: Marks) -> Tokens | None:
    """Up to its first error, teacher forcing gives what greedy decoding would write."""
    if not (wrong := marks.wrong[question.scored]).any():
        return None
    return marks.chosen(0)[: wrong.argmax() + 1 if writes_answers(question.task) else None]
