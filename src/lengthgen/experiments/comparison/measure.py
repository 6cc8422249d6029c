"""One method's figures on one task, from the bins of its seeds."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

import numpy as np

from lengthgen.results.comparison import CurveBand
from lengthgen.results.intervals import median_interval
from lengthgen.results.records import Bin, LengthCount

_POINTS_IN_ALL, _EXAMPLES_PER_POINT = 30, 40


def exact_match_on(bins: Sequence[Bin], lengths: range) -> float | None:
    """None unless the bins span all of these lengths."""
    spans = [range(each.length_min, each.length_max + 1) for each in bins]
    if lengths in spans:
        return bins[spans.index(lengths)].exact_match
    counts = [at for each in bins for at in each.by_length if at.length in lengths]
    is_spanned = all(any(length in span for span in spans) for length in lengths)
    return _share(counts) if counts and is_spanned else None


def banded_curve(by_seed: Sequence[Sequence[Bin]]) -> tuple[CurveBand, ...]:
    """Seeds draw different lengths, so each bin is cut at the same places for all of them."""
    most = max(1, _POINTS_IN_ALL // len(by_seed[0]))
    bands = (band for bins in zip(*by_seed, strict=True) for band in _bands(bins, most))
    return tuple(sorted(bands, key=lambda band: band.length))


def _bands(bins: Sequence[Bin], most: int) -> Iterator[CurveBand]:
    shared = sorted(set.intersection(*({at.length for at in each.by_length} for each in bins)))
    count = max(1, min(most, len(shared), bins[0].examples // _EXAMPLES_PER_POINT))
    # Each piece starts at a length that every seed has, so that none is empty.
    inner = [int(piece[0]) for piece in np.array_split(shared, count)[1:]]
    starts, stops = [bins[0].length_min, *inner], [*inner, bins[0].length_max + 1]
    for start, stop in zip(starts, stops, strict=True):
        pieces = [[at for at in each.by_length if start <= at.length < stop] for each in bins]
        shares, pooled = list(map(_share, pieces)), [at for piece in pieces for at in piece]
        length = fmean([at.length for at in pooled], [at.examples for at in pooled])
        low, high = median_interval(shares)
        yield CurveBand(length=round(length, 2), median=median(shares), low=low, high=high)


def _share(counts: Sequence[LengthCount]) -> float:
    return sum(at.correct for at in counts) / sum(at.examples for at in counts)
