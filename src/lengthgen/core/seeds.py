"""Independent streams of randomness, derived from one seed."""

from enum import IntEnum

import numpy as np

MAX_SEED = 2**32 - 1


class Stream(IntEnum):
    """The numbers are part of every stored result: add to them, never change them."""

    SAMPLE = 1
    WEIGHTS = 2
    TRAINING = 3
    DROPOUT = 4
    VALIDATION = 5
    TEST = 6
    CHECK = 7
    SEARCH = 8
    PACKING = 9
    MACHINE = 10
    WINDOWS = 11
    FALSIFY = 12
    WEIGHTINGS = 20
    REACH = 21
    FORECAST = 22
    JITTER = 23


def generator(stream: Stream, *keys: int) -> np.random.Generator:
    # A list, not a sum: seed 1 must not replay seed 0 one step later. Its length goes in too,
    # because NumPy reads [1] and [1, 0] as the same seed.
    return np.random.default_rng([stream, len(keys), *keys])


def integer_seed(stream: Stream, *keys: int) -> int:
    """A seed for a library that takes a single number."""
    return int(generator(stream, *keys).integers(2**63))
