"""Packed, randomly shifted contexts, on which Zhou et al. (2024) train."""

from collections.abc import Sequence

import numpy as np

from lengthgen.core.vocabulary import BOS, EOS
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Batch, Continuation


def pack_contexts(
    batches: Sequence[Batch], task: Task, context: int, rng: np.random.Generator
) -> Batch:
    """Rows of `context` tokens, cut at a random shift from the examples laid end to end.

    An example whose start is cut off is not scored, since its answer cannot be known.
    """
    ending = (
        [[task.vocabulary[EOS]], [UNSCORED]] if isinstance(task.layout, Continuation) else [[], []]
    )
    examples = [
        np.hstack([np.stack([tokens[:size], targets[:size]]), np.array(ending, np.int64)])
        for batch in batches
        for tokens, targets, size in zip(*batch, batch.sizes(), strict=True)
    ]
    stream = np.hstack([examples[index] for index in rng.permutation(len(examples))])
    size = stream.shape[1]
    rows = -(-size // context)
    # If a context is barely longer than an example, a shift can cut them all. No shift cannot.
    for shift in (rng.integers(size), 0):
        tokens, targets = stream[
            :, (shift + np.arange(rows * context).reshape(rows, context)) % size
        ]
        started = np.logical_or.accumulate(tokens == task.vocabulary[BOS], axis=1)
        targets = np.where(started, targets, UNSCORED)
        if (targets != UNSCORED).any():
            break
    return Batch(tokens, targets)
