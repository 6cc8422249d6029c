"""The one scoring loop: a predictor's accuracy on a range of lengths."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import BOS, EOS, Bools, Ints
from lengthgen.evaluation.predictor import Predictor, Questions, Tokens, writes_answers
from lengthgen.results.progress import ProgressCallback, RunProgress
from lengthgen.results.records import Bin, LengthCount, Mistake
from lengthgen.task.base import Task
from lengthgen.task.hashes import Hashes, input_hashes, row_hashes
from lengthgen.task.layout import UNSCORED, Examples, Labels
from lengthgen.task.trace import Trace

_MISTAKES_KEPT = 3


class TestSet(NamedTuple):
    """With equal settings, every kind of model gets the same examples."""

    task: Task
    seed: int
    examples: int
    """In each bin."""
    train_length: int
    """A file's bins that start within it are tested on held-out rows."""

    def questions(self, lengths: range, at_once: int | None = None) -> Iterator[Questions]:
        keys, done = (self.seed, lengths.start, lengths.stop), 0
        rng, held_out = generator(Stream.TEST, *keys), lengths.start <= self.train_length
        for piece in self.task.test_examples(lengths, self.examples, rng, held_out=held_out):
            whole = Questions(self.task, *piece, keys, done)
            step = at_once or len(whole)
            yield from (whole[start : start + step] for start in range(0, len(whole), step))
            done += len(whole)


def score_bins(
    predictor: Predictor,
    tests: TestSet,
    bins: Sequence[range],
    on_progress: ProgressCallback | None,
) -> list[Bin]:
    """Whatever can be refused is refused before the first bin is scored."""
    task, done, most = tests.task, 0, tests.examples * len(bins)
    for lengths in bins:
        task.require_testable(lengths)
        predictor.require_length(max(task.mixture(lengths), default=lengths[-1]))
    predictor.prepare(piece for lengths in bins for piece in tests.questions(lengths))

    def report(more: int, finished: bool = False) -> None:
        nonlocal done
        done += more
        if on_progress:
            on_progress(RunProgress(task.name, predictor.pe, tests.seed, done, most, finished))

    with predictor.computing():
        measured = [score(predictor, tests, lengths, on_scored=report) for lengths in bins]
    if not any(measured):
        raise LengthgenError(f"`{task.name}` has no test examples of these lengths")
    report(most - done, finished=True)
    return list(filter(None, measured))


def score(
    predictor: Predictor,
    tests: TestSet,
    lengths: range,
    *,
    trained_on: Iterable[Hashes] = (),
    on_scored: Callable[[int], None] | None = None,
) -> Bin | None:
    """None if the task has no test examples of these lengths."""
    task = tests.task
    trace = task.layout if isinstance(task.layout, Trace) and predictor.teacher_forced else None
    tested, correct, counts = Counter[int](), Counter[int](), Counter[str]()
    inputs, answers = [], []
    mistakes: dict[int, Mistake] = {}
    for questions, marks in predictor.mark_each(tests.questions(lengths, predictor.rows_at_once)):
        length, targets = questions.length, questions.targets
        failed = np.flatnonzero(marks.wrong.any(axis=1))
        tested[length] += len(questions)
        correct[length] += len(questions) - len(failed)

        counted = questions.scored
        if writes_answers(task):
            counted = counted & (targets != task.vocabulary[EOS])
        counts.update(tokens=int(counted.sum()), wrong_tokens=int(marks.wrong[counted].sum()))
        if trace:
            counts.update(_line_counts(trace, targets, marks.wrong))
        if task.scores_final_answer and len(failed):
            written = predictor.completions(questions, marks, failed)
            for said, right in zip(written, questions.examples.answers[failed], strict=True):
                counts["wrong_finals"] += not ends_right(task, said, right[right != UNSCORED])

        inputs.append(input_hashes(questions.batch))
        answers.append(row_hashes(_constant_answers(task, questions.examples.answers)))
        if len(failed) and len(mistakes) < _MISTAKES_KEPT and length not in mistakes:
            example = task.decode(questions.examples.prompts[failed[0]], targets[failed[0]])
            predicted = marks.chosen(int(failed[0]))
            mistakes[length] = Mistake(length=length, predicted=predicted, **dict(example))
        if on_scored:
            on_scored(len(questions))
    if not (examples := tested.total()):
        return None

    def share_right(wrong: int, among: int) -> float:
        """Where every answer is empty, only ending at once is right."""
        return (among - wrong) / among if among else correct.total() / examples

    return Bin(
        length_min=lengths.start,
        length_max=lengths[-1],
        by_length=_by_length(tested, correct),
        token_accuracy=share_right(counts["wrong_tokens"], counts["tokens"]),
        token_accuracy_counts_eos=False,
        overlap=_overlap(np.concatenate(inputs), trained_on),
        commonest_answer=np.unique_counts(np.concatenate(answers)).counts.max(initial=0) / examples,
        mistakes=tuple(mistakes.values()),
        step_accuracy=share_right(counts["wrong_lines"], counts["lines"]) if trace else None,
        final_answer=(
            share_right(counts["wrong_finals"], examples) if task.scores_final_answer else None
        ),
    )


def count_correct(
    predictor: Predictor, task: Task, pieces: Iterable[tuple[int, Examples]]
) -> tuple[LengthCount, ...]:
    """Exact match alone, by length."""
    tested, correct = Counter[int](), Counter[int]()
    for questions, marks in predictor.mark_each(Questions(task, *piece) for piece in pieces):
        tested[questions.length] += len(questions)
        correct[questions.length] += int((~marks.wrong.any(axis=1)).sum())
    return _by_length(tested, correct)


def _by_length(tested: Counter[int], correct: Counter[int]) -> tuple[LengthCount, ...]:
    return tuple(
        LengthCount(length=n, examples=tested[n], correct=correct[n]) for n in sorted(tested)
    )


def ends_right(task: Task, said: Tokens, answer: Ints) -> bool:
    """Whether a scratchpad ended, and with the right final answer."""
    # `<bos>` is in no answer, so it can stand for whatever the task does not know.
    known = [each if each in task.vocabulary and each != EOS else BOS for each in said[:-1]]
    found, right = task.final_answer(task.vocabulary.encode(known)), task.final_answer(answer)
    return said[-1:] == (EOS,) and task.is_right_answer(found, right)


def _line_counts(layout: Trace, targets: Ints, wrong: Bools) -> dict[str, int]:
    ends = np.isin(targets, [layout.newline, layout.vocabulary[EOS]])
    line_numbers: Ints = (np.cumsum(ends) - ends.ravel()).reshape(ends.shape)
    return {"lines": int(ends.sum()), "wrong_lines": len(np.unique(line_numbers[wrong]))}


def _constant_answers(task: Task, answers: Ints) -> Ints:
    """The answers that would be right if given blindly. A label is given at every position, so
    only an example whose labels are all the same has one."""
    if not isinstance(task.layout, Labels):
        return answers
    return np.asarray(answers[(answers == answers[:, :1]).all(axis=1), :1])


def _overlap(hashes: Hashes, trained_on: Iterable[Hashes]) -> float:
    distinct, counts = np.unique_counts(hashes)
    order = distinct.argsort()
    seen = np.zeros(len(distinct), bool)
    for theirs in trained_on:
        places = order.take(np.searchsorted(distinct, theirs, sorter=order), mode="clip")
        seen[places[distinct[places] == theirs]] = True
    return float(counts[seen].sum() / len(hashes))
