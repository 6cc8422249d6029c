"""Random factors on attention in training, which show a model what longer inputs will do to it.

On a longer input, log-length scaling sharpens attention, and an average dilutes each count. A model
that has seen neither tends to compare averages with thresholds that suit only short inputs.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Floats
from lengthgen.model.config import Config


class Jitter(NamedTuple):
    """For one layer."""

    sharpness: float = 1.0
    """On the queries."""
    gain: float = 1.0
    """On what the heads return."""


_LEAST, _MOST = Jitter(0.8, 0.3), Jitter(1.6, 1.0)
_SHARE_OF_STEPS = 0.5
_STEPS_AT_ONCE = 1_024


def jitter_at(step: int, config: Config, seed: int) -> Floats:
    """(layers, 2): the fields of each layer's `Jitter`, log-uniform, or all 1."""
    chunk, place = divmod(step, _STEPS_AT_ONCE)
    return np.asarray(_drawn(chunk, len(config.blocks), config.log_scaling, seed)[place])


@lru_cache(maxsize=1)
def _drawn(chunk: int, layers: int, log_scaling: bool, seed: int) -> Floats:
    rng = generator(Stream.JITTER, seed, chunk)
    logarithms = rng.uniform(np.log(_LEAST), np.log(_MOST), (_STEPS_AT_ONCE, layers, 2))
    if not log_scaling:  # then no length sharpens attention, and fixed weights may be relied on
        logarithms[..., Jitter._fields.index("sharpness")] = 0
    return np.exp(logarithms * (rng.random((_STEPS_AT_ONCE, 1, 1)) < _SHARE_OF_STEPS))
