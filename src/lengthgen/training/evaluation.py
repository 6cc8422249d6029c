"""Accuracy on a range of lengths.

The model is given the right answer so far at each step. Its choices are then all right exactly
when greedy generation would be, so exact match costs one forward pass.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Set

import numpy as np

from lengthgen.core.records import Bin, LengthCount, Mistake
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.settings import RunSettings
from lengthgen.core.vocabulary import Ints
from lengthgen.model.transformer import Transformer
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Batch
from lengthgen.training.inference import likeliest, scored_columns

_MISTAKES_KEPT = 3
_EXAMPLES_PER_DRAW = 2_000


def evaluate(
    model: Transformer,
    task: Task,
    lengths: range,
    settings: RunSettings,
    *,
    stream: Stream = Stream.TEST,
    trained_on: Iterable[Batch] = (),
) -> Bin:
    examples = settings.examples
    rng = generator(stream, settings.seed, lengths.start, lengths.stop)
    tested, correct = Counter[int](), Counter[int]()
    inputs, answers = Counter[int](), Counter[int]()
    tokens_right = tokens_scored = 0
    mistakes: list[Mistake] = []
    for length, count in _allocate(task.mixture(lengths), examples):
        drawn = task.draw(length, count, rng, lengths)
        batch = task.layout.batch(drawn, task.vocabulary)
        columns = scored_columns(batch)
        targets, chosen = batch.targets[:, columns], likeliest(model, batch.tokens, columns)
        scored = targets != UNSCORED
        wrong_rows = np.flatnonzero((scored & (chosen != targets)).any(axis=1))

        tested[length] += count
        correct[length] += count - len(wrong_rows)
        tokens_right += int((chosen == targets).sum())
        tokens_scored += int(scored.sum())
        inputs.update(_fingerprints(batch.tokens))
        answers.update(_fingerprints(targets))
        for row in wrong_rows[:1] if len(mistakes) < _MISTAKES_KEPT else ():
            prompt, answer, predicted = (
                task.vocabulary.decode(tokens)
                for tokens in (
                    drawn.prompts[row],
                    targets[row, scored[row]],
                    chosen[row, scored[row]],
                )
            )
            mistakes.append(Mistake(prompt=prompt, answer=answer, predicted=predicted))

    return Bin(
        length_min=lengths.start,
        length_max=lengths[-1],
        by_length=tuple(
            LengthCount(length=n, examples=tested[n], correct=correct[n]) for n in tested
        ),
        token_accuracy=tokens_right / tokens_scored,
        overlap=sum(inputs[each] for each in _also_in(inputs.keys(), trained_on)) / examples,
        commonest_answer=max(answers.values()) / examples,
        mistakes=tuple(mistakes),
    )


def _allocate(mixture: dict[int, float], examples: int) -> Iterator[tuple[int, int]]:
    """Exactly `examples`, shared among the lengths in proportion, in pieces that fit in memory."""
    bounds = np.round(np.cumsum([0, *mixture.values()]) * examples).astype(int)
    for length, count in zip(mixture, np.diff(bounds).tolist(), strict=True):
        for start in range(0, count, _EXAMPLES_PER_DRAW):
            yield length, min(_EXAMPLES_PER_DRAW, count - start)


def _fingerprints(rows: Ints) -> Iterator[int]:
    # Hashes have 64 bits, so even a billion comparisons are very unlikely to meet a collision.
    return (hash(row.tobytes()) for row in rows)


def _also_in(fingerprints: Set[int], batches: Iterable[Batch]) -> set[int]:
    rows = (each for batch in batches for each in _fingerprints(batch.tokens))
    return {each for each in rows if each in fingerprints}
