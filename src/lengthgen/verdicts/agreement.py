"""Tests a program against a task's own answers, and finds a short prompt on which they differ."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Ints
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Examples
from lengthgen.task.sources.made_up import answered, short_examples
from lengthgen.task.sources.probing import SamplerFailedError
from lengthgen.task.sources.python import PythonTask

_SHORT_LENGTHS = 12
_SHRINKING_CANDIDATES = 20_000

WrongRows: TypeAlias = Callable[[Examples], Ints]
"""Which of these examples a program gets wrong."""


@dataclass(frozen=True)
class Agreement:
    checked_on: str
    drawn: Sequence[Examples]

    def holds_for(self, wrong_rows: WrongRows) -> bool:
        """Whether another program is right on the same random examples."""
        return not any(len(wrong_rows(examples)) for examples in self.drawn)


@dataclass(frozen=True)
class Mismatch:
    prompt: Ints
    answer: Ints
    is_shortest: bool

    @property
    def opening(self) -> str:
        return "A shortest prompt" if self.is_shortest else "The shortest prompt found"


def compare(wrong_rows: WrongRows, task: Task, train_length: int) -> Agreement | Mismatch:
    """On examples of up to ten times the training length."""
    among = range(1, 10 * train_length + 1)
    lengths = _spread(list(filter(task.has_length, among)), 12)
    drawn = _random_examples(task, lengths, among, 24, train_length)
    return _compare_on(dict(drawn), wrong_rows, task)


def quick_compare(wrong_rows: WrongRows, task: Task, train_length: int) -> Agreement | Mismatch:
    """On fewer examples, of up to three times the task's own training length."""
    among = range(1, 3 * task.train_length + 1)
    drawn = _random_examples(task, _spread(list(task.mixture(among)), 4), among, 16, train_length)
    return _compare_on(dict(drawn), wrong_rows, task)


def _compare_on(
    by_length: dict[int, Examples], wrong_rows: WrongRows, task: Task
) -> Agreement | Mismatch:
    drawn = list(by_length.values())
    evidence = []
    covered = 0
    if isinstance(task, PythonTask):
        is_exhaustive = task.oracle is not None
        for size, examples in short_examples(task):
            if len(wrong := wrong_rows(examples)):
                return Mismatch(*_row(examples, wrong[0]), is_shortest=is_exhaustive)
            if is_exhaustive:
                covered = size
                evidence = [f"all prompts of up to {size} tokens that are valid"]
    for examples in drawn:
        if len(wrong := wrong_rows(examples)):
            prompt, answer = _row(examples, wrong[0])
            if isinstance(task, PythonTask) and task.oracle:
                prompt, answer = _shrunk(wrong_rows, task, prompt, answer)
            return Mismatch(prompt, answer, covered > 0 and len(prompt) == covered + 1)
    count = sum(len(examples.prompts) for examples in drawn)
    evidence.append(f"{count} random examples of lengths {min(by_length)} to {max(by_length)}")
    return Agreement(" and on ".join(evidence), drawn)


def _spread(lengths: list[int], count: int) -> list[int]:
    """The shortest lengths, and about `count` others up to the longest."""
    return sorted({*lengths[:_SHORT_LENGTHS], *lengths[:: -max(1, len(lengths) // count)]})


def _random_examples(
    task: Task, lengths: list[int], among: range, per_length: int, train_length: int
) -> Iterator[tuple[int, Examples]]:
    rng = generator(Stream.CHECK)
    for length in lengths:
        try:
            yield length, task.draw(length, per_length, rng, among)
        except SamplerFailedError:
            if length <= train_length:
                raise
            return


def _shrunk(
    wrong_rows: WrongRows, task: PythonTask, prompt: Ints, answer: Ints
) -> tuple[Ints, Ints]:
    """Cut pieces out of the prompt for as long as the program stays wrong."""
    piece, budget = len(prompt) // 2, _SHRINKING_CANDIDATES
    while piece and budget > 0:
        tokens = prompt.tolist()
        starts = (
            range(0, len(tokens) - piece + 1, max(1, piece // 2)) if len(tokens) > piece else ()
        )
        budget -= len(starts)
        shorter = answered(task, (tokens[:at] + tokens[at + piece :] for at in starts))
        if shorter and len(wrong := wrong_rows(shorter)):
            prompt, answer = _row(shorter, wrong[0])
        else:
            piece //= 2
    return prompt, answer


def _row(examples: Examples, row: int) -> tuple[Ints, Ints]:
    prompt, answer = (part[row][part[row] != UNSCORED] for part in examples)
    return prompt, answer
