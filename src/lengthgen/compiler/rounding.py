"""How far floating-point arithmetic keeps a circuit exact.

Sizes and errors are upper bounds that grow with the number of tokens n. An error is counted in
roundings: times the dtype's unit roundoff, it is the real error. A `Growth` holds the coefficients
of 1, n, m and n·m, where m counts the roundings in a sum over positions. That is 0 for a running
mean of whole numbers, and about n for attention as other libraries compute it.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from lengthgen.core.options import Precision
from lengthgen.core.vocabulary import Floats

Growth: TypeAlias = Floats

NOTHING = np.zeros(4)
ONCE, PER_TOKEN, PER_SUMMAND, _ = np.eye(4)

UNIT_ROUNDOFF: dict[Precision, float] = {"float32": 2.0**-24, "float64": 2.0**-53}
_MAX_SUMMED_LENGTH = 1_000_000
"""Below this, what leaks past a head's band is negligible even without log scaling."""


def when_summed(size: Growth) -> Growth:
    """The error of adding up, over the positions, values of this total size."""
    return np.roll(size, 2)


def exact_length(demands: Sequence[Growth], dtype: Precision, *, running_means: bool) -> int:
    """The longest word for which each demand, times the unit roundoff, stays below 1."""
    table = np.array([PER_TOKEN, *demands])

    def too_long(length: int) -> bool:
        tokens = length + 1.0
        summands = 0.0 if running_means else tokens + 3
        worst = (table @ [1, tokens, summands, tokens * summands]).max()
        return bool(worst * UNIT_ROUNDOFF[dtype] >= 1)

    lengths = range(2**53 if running_means else _MAX_SUMMED_LENGTH + 1)
    return max(0, bisect_left(lengths, True, key=too_long) - 1)
