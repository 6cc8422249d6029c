"""Numbers that stand for rows of tokens, to count repeats among millions of examples."""

from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lengthgen.core.vocabulary import Ints
from lengthgen.task.layout import UNSCORED, Batch

Hashes: TypeAlias = NDArray[np.uint64]


def input_hashes(batch: Batch) -> Hashes:
    within = np.arange(batch.tokens.shape[1]) < batch.sizes()[:, None]
    return row_hashes(np.where(within, batch.tokens, UNSCORED))


def row_hashes(rows: Ints) -> Hashes:
    """Padding adds nothing. Two other rows collide with a chance below 2^-50."""
    weights = _weights(rows.shape[1].bit_length())[: rows.shape[1]]
    return np.asarray((rows - UNSCORED).astype(np.uint64) @ weights)


@cache
def _weights(bits: int) -> Hashes:
    return np.asarray(np.random.PCG64(0).random_raw(2**bits))
