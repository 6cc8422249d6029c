"""Uncertainty over seeds, and over test examples."""

from collections.abc import Sequence
from math import comb, sqrt
from statistics import NormalDist

CONFIDENCE = 0.95


def median_interval(values: Sequence[float]) -> tuple[float, float]:
    """The narrowest pair of order statistics that holds the true median with 95% confidence.

    Seeds' scores often fall in two clusters, so no shape is assumed. Below six values there is no
    such pair, and the whole range is given.

    >>> median_interval([0.9, 0.1, 1.0]), median_interval(range(1, 21))
    ((0.1, 1.0), (6, 15))
    """
    ordered, count = sorted(values), len(values)
    trimmed, outside = 0, 1 + count
    while 2 * outside / 2**count <= 1 - CONFIDENCE:
        trimmed += 1
        outside += comb(count, trimmed + 1)
    return ordered[trimmed], ordered[-1 - trimmed]


def share_interval(share: float, examples: int) -> tuple[float, float]:
    """Wilson's interval, which holds the true share with 95% confidence.

    >>> [round(each, 3) for each in share_interval(0.9, 100)]
    [0.826, 0.945]
    """
    spread = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) ** 2 / examples
    centre, radius = share + spread / 2, sqrt(spread * (share * (1 - share) + spread / 4))
    return (centre - radius) / (1 + spread), (centre + radius) / (1 + spread)
