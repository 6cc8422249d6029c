"""Exact match against length, in few enough points to draw."""

from collections.abc import Sequence

import numpy as np

from lengthgen.results.records import Bin


def curve(bins: Sequence[Bin], points: int = 12) -> tuple[list[float], list[float]]:
    """Neighbouring lengths are pooled, never across bins, so that a point has enough examples."""
    lengths, shares = [], []
    for each in bins:
        counts = np.array([(at.length, at.examples, at.correct) for at in each.by_length])
        for pooled in np.array_split(counts, min(points, len(counts))):
            lengths.append(float(np.average(pooled[:, 0], weights=pooled[:, 1])))
            shares.append(float(pooled[:, 2].sum() / pooled[:, 1].sum()))
    return lengths, shares
