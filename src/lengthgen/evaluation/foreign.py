"""Scoring somebody else's model, on the examples that one of ours with that seed is tested on."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from lengthgen.core.errors import LengthgenError
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import BOS, EOS
from lengthgen.evaluation.runs import allocate, examples_to_test
from lengthgen.results.records import Bin, Example, LengthCount, Mistake
from lengthgen.task.base import Task
from lengthgen.task.layout import Labels, NextToken

_MISTAKES_KEPT = 3


class Question(NamedTuple):
    length: int
    example: Example
    keys: tuple[int, ...]
    """They seed any randomness in how this question is put."""


class Reply(NamedTuple):
    written: tuple[str, ...]
    """The model's answer, at least as far as its first error."""
    marks: Sequence[bool]
    """Whether each token of the right answer was given, and then whether it ended there."""
    finished: bool = True
    """False if it was cut off."""


class ForeignModel(Protocol):
    writes_in_full: bool
    """Whether it goes on after an error in a scratchpad, so that there is a final answer."""

    def prepare(self, questions: Iterable[Question]) -> None:
        """Raise unless it can be asked all of these."""

    def reply(self, question: Question) -> Reply: ...

    def notes(self) -> list[str]:
        """How it was asked, for the report."""

    def prompt(self, question: Question) -> str | None:
        """The text that it is given, if it reads text."""


class Exam(NamedTuple):
    """The examples of a task that a model with this seed and training length is given."""

    task: Task
    train_length: int
    seed: int

    def questions(self, lengths: range, most: int) -> Iterator[Question]:
        keys = (self.seed, lengths.start, lengths.stop)
        rng, held_out = generator(Stream.TEST, *keys), lengths.start <= self.train_length
        pieces = examples_to_test(self.task, lengths, most, rng, held_out=held_out)
        rows = ((length, row) for length, drawn in pieces for row in zip(*drawn, strict=True))
        for number, (length, row) in enumerate(rows):
            yield Question(length, self.task.decode(*row), (*keys, number))

    def longest(self, lengths: range) -> Question:
        """A few examples may miss a bin's longest length, which its label still claims."""
        length = max(self.task.mixture(lengths))
        (prompt,), (answer,) = self.task.draw(
            length, 1, generator(Stream.CHECK, self.seed), lengths
        )
        return Question(length, self.task.decode(prompt, answer), (self.seed, 0))

    def solved(self, count: int) -> Iterator[Example]:
        """Of the training lengths."""
        among = range(1, self.train_length + 1)
        self.task.require_lengths(among)
        rng = generator(Stream.TRAINING, self.seed, among.start, among.stop)
        for length, size in allocate(self.task, among, count, rng):
            yield from map(self.task.decode, *self.task.draw(length, size, rng, among))


def score_foreign(
    model: ForeignModel,
    exam: Exam,
    bins: Sequence[range],
    examples: int,
    on_answer: Callable[[], None],
) -> list[Bin]:
    task = exam.task
    if isinstance(task.layout, NextToken):
        raise LengthgenError(
            f"the inputs `{task.spec.inputs}` test one token amid the markers of our own models",
            "leave out `--inputs`",
        )
    for lengths in bins:
        task.require_testable(lengths)

    def planned() -> Iterator[Question]:
        for lengths in sorted(bins, key=max, reverse=True):
            yield exam.longest(lengths)
            yield from exam.questions(lengths, examples)

    model.prepare(planned())
    return [_scored(model, task, each, exam.questions(each, examples), on_answer) for each in bins]


def _scored(
    model: ForeignModel,
    task: Task,
    lengths: range,
    asked: Iterable[Question],
    on_answer: Callable[[], None],
) -> Bin:
    tested, correct, answers = Counter[int](), Counter[int](), Counter[int]()
    marks, finals_right = Counter[bool](), 0
    labels = isinstance(task.layout, Labels)
    has_final = task.scores_final_answer and model.writes_in_full
    mistakes: dict[int, Mistake] = {}
    for question in asked:
        length, example, reply = question.length, question.example, model.reply(question)
        tested[length] += 1
        correct[length] += all(reply.marks)
        # As for our own models, an end counts as a token only where the model chooses it.
        marks.update(reply.marks[:-1] if labels else reply.marks)
        if not labels or len(set(example.answer)) == 1:
            answers[hash(example.answer[:1] if labels else example.answer)] += 1
        finals_right += has_final and _ends_right(task, reply, example.answer)
        if not all(reply.marks) and len(mistakes) < _MISTAKES_KEPT:
            mistakes.setdefault(
                length, Mistake(length=length, predicted=reply.written, **dict(example))
            )
        on_answer()
    return Bin(
        length_min=lengths.start,
        length_max=lengths[-1],
        by_length=tuple(
            LengthCount(length=n, examples=tested[n], correct=correct[n]) for n in tested
        ),
        token_accuracy=marks[True] / marks.total(),
        overlap=0.0,
        commonest_answer=max(answers.values(), default=0) / tested.total(),
        mistakes=tuple(mistakes.values()),
        final_answer=finals_right / tested.total() if has_final else None,
    )


def _ends_right(task: Task, reply: Reply, answer: Sequence[str]) -> bool:
    vocabulary = task.vocabulary
    # `<bos>` is in no answer, so it can stand for whatever the task does not know.
    known = [each if each in vocabulary and each != EOS else BOS for each in reply.written]
    found, right = (task.final_answer(vocabulary.encode(each)) for each in (known, answer))
    return reply.finished and task.is_right_answer(found, right)
