"""Accuracy on a range of lengths.

The model is given the right answer so far at each step. Its choices are then all right exactly
when greedy generation would be, so exact match costs one forward pass. Only the final answer of a
scratchpad with an error in it has to be generated.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Set

import numpy as np

from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Ints
from lengthgen.evaluation.decoding import likeliest, scored_columns
from lengthgen.evaluation.scratchpads import (
    choices_through_window,
    final_answers_right,
    steps_right,
)
from lengthgen.model.transformer import Transformer
from lengthgen.results.records import Bin, LengthCount, Mistake, StressTest
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Batch, Examples, Labels
from lengthgen.task.lengths import length_bins
from lengthgen.task.resolve import with_inputs
from lengthgen.task.sources.examples.task import ExampleTask

_MISTAKES_KEPT = 3
_EXAMPLES_PER_DRAW = 2_000
_TRACE_TOKENS_PER_DRAW = 5_000_000


def evaluate(
    model: Transformer,
    task: Task,
    lengths: range,
    settings: RunSettings,
    *,
    stream: Stream = Stream.TEST,
    trained_on: Iterable[Batch] = (),
) -> Bin:
    window = settings.training.window
    rng = generator(stream, settings.seed, lengths.start, lengths.stop)
    tested, correct = Counter[int](), Counter[int]()
    inputs, answers = Counter[int](), Counter[bytes]()
    tokens_right = tokens_scored = finals_right = 0
    steps = np.zeros(2, np.int64)
    mistakes: list[Mistake] = []
    if stream is Stream.VALIDATION:  # it decides when training stops, so it must not see the tests
        pieces = _drawn(task, lengths, settings.examples, rng)
    else:
        held_out = lengths.start <= settings.train_length
        pieces = examples_to_test(task, lengths, settings.examples, rng, held_out=held_out)
    for length, drawn in pieces:
        count = len(drawn.prompts)
        batch = task.layout.batch(drawn, task.vocabulary)
        columns = scored_columns(batch)
        targets = batch.targets[:, columns]
        if task.newline is None:
            chosen = likeliest(model, batch.tokens, columns)
        else:
            chosen = choices_through_window(model, task, batch, window)[:, columns]
        scored = targets != UNSCORED
        right = scored & task.is_right(chosen, targets)
        wrong = scored & ~right
        wrong_rows = np.flatnonzero(wrong.any(axis=1))
        if task.newline is not None:
            steps += steps_right(task, targets, wrong)
        if task.scores_final_answer and len(wrong_rows):
            failed = Examples(*(part[wrong_rows] for part in drawn))
            first_errors = (wrong.argmax(axis=1) - scored.argmax(axis=1))[wrong_rows]
            finals_right += final_answers_right(model, task, length, failed, first_errors, window)

        tested[length] += count
        correct[length] += count - len(wrong_rows)
        tokens_right += int(right.sum())
        tokens_scored += int(scored.sum())
        inputs.update(_fingerprints(batch))
        answers.update(_constant_answers(task, targets))
        for row in wrong_rows[:1] if len(mistakes) < _MISTAKES_KEPT else ():
            example = task.decode(drawn.prompts[row], targets[row])
            predicted = task.vocabulary.decode(chosen[row, scored[row]])
            mistakes.append(
                Mistake(
                    length=length, prompt=example.prompt, answer=example.answer, predicted=predicted
                )
            )

    examples = tested.total()
    finals_right += correct.total()
    return Bin(
        length_min=lengths.start,
        length_max=lengths[-1],
        by_length=tuple(
            LengthCount(length=n, examples=tested[n], correct=correct[n]) for n in tested
        ),
        token_accuracy=tokens_right / tokens_scored,
        overlap=sum(inputs[each] for each in _also_in(inputs.keys(), trained_on)) / examples,
        commonest_answer=max(answers.values(), default=0) / examples,
        mistakes=tuple(mistakes),
        step_accuracy=None if task.newline is None else steps[0] / steps[1],
        final_answer=finals_right / examples if task.scores_final_answer else None,
    )


def stress_test(model: Transformer, task: Task, inputs: str, settings: RunSettings) -> StressTest:
    other = with_inputs(task, inputs)
    bins = length_bins(settings.train_length, settings.test_length)
    baseline, score = task.baseline(settings.train_length), None
    if baseline:
        rng = generator(Stream.TEST, settings.seed)
        drawn = other.draw(settings.train_length, settings.examples, rng, bins[0])
        score = float((baseline.answers(drawn.prompts) == drawn.answers).all(axis=1).mean())
    return StressTest(
        inputs=inputs,
        description=task.inputs[inputs],
        bins=tuple(evaluate(model, other, lengths, settings) for lengths in bins),
        baseline=baseline.name if baseline else None,
        baseline_exact_match=score,
    )


def examples_to_test(
    task: Task, among: range, most: int, rng: np.random.Generator, *, held_out: bool = False
) -> Iterator[tuple[int, Examples]]:
    """In pieces of one length. A file gives no example twice, and so may give fewer than `most`;
    with `held_out`, it gives none that a model is trained on."""
    if isinstance(task, ExampleTask):
        return task.distinct(among, most, rng, held_out=held_out)
    return _drawn(task, among, most, rng)


def _drawn(
    task: Task, among: range, examples: int, rng: np.random.Generator
) -> Iterator[tuple[int, Examples]]:
    for length, count in allocate(task, among, examples, rng):
        yield length, task.draw(length, count, rng, among)


def allocate(
    task: Task, among: range, examples: int, rng: np.random.Generator
) -> Iterator[tuple[int, int]]:
    """Exactly `examples`, shared among the lengths in proportion, in pieces that fit in memory."""
    mixture, most = task.mixture(among), _EXAMPLES_PER_DRAW
    if task.newline is not None:
        most = max(1, min(most, _TRACE_TOKENS_PER_DRAW // task.input_size(among[-1])))
    # Rounding along the lengths in order would pick every k-th, and so one phase of `(aa)*`.
    lengths = rng.permutation(list(mixture)).tolist()
    ends = np.cumsum([mixture[length] for length in lengths])
    bounds = np.floor(np.append(0, ends / ends[-1]) * examples + rng.random()).astype(int)
    for length, count in sorted(zip(lengths, np.diff(bounds).tolist(), strict=True)):
        for start in range(0, count, most):
            yield length, min(most, count - start)


def _constant_answers(task: Task, targets: Ints) -> Iterator[bytes]:
    """For each example, the answer that would be right if given blindly. A label is given at
    every position, so only an example whose labels are all the same has one."""
    for row in targets:
        answer = row[row != UNSCORED]
        if not isinstance(task.layout, Labels):
            yield answer.tobytes()
        elif (answer == answer[0]).all():
            yield answer[:1].tobytes()


def _fingerprints(batch: Batch) -> Iterator[int]:
    # Hashes have 64 bits, so even a billion comparisons are very unlikely to meet a collision.
    return (
        hash(row[:size].tobytes()) for row, size in zip(batch.tokens, batch.sizes(), strict=True)
    )


def _also_in(fingerprints: Set[int], batches: Iterable[Batch]) -> set[int]:
    rows = (each for batch in batches for each in _fingerprints(batch))
    return {each for each in rows if each in fingerprints}
