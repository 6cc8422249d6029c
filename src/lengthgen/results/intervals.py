"""Uncertainty over seeds. Their scores often fall in two clusters, so no shape is assumed."""

from collections.abc import Sequence
from math import comb

CONFIDENCE = 0.95


def median_interval(values: Sequence[float]) -> tuple[float, float]:
    """The narrowest pair of order statistics that holds the true median with 95% confidence.

    Below six values there is none, and the whole range is given.

    >>> median_interval([0.9, 0.1, 1.0]), median_interval(range(1, 21))
    ((0.1, 1.0), (6, 15))
    """
    ordered, count = sorted(values), len(values)
    trimmed, outside = 0, 1 + count
    while 2 * outside / 2**count <= 1 - CONFIDENCE:
        trimmed += 1
        outside += comb(count, trimmed + 1)
    return ordered[trimmed], ordered[-1 - trimmed]
