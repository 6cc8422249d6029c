"""Runs words of different lengths in batches."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import FOREIGN, Ints

MAX_TRACE_CELLS = 10_000_000
_CELLS_PER_BATCH = 20_000_000


def batches(
    words: Sequence[Ints], operations: int, group: Callable[[int], Hashable]
) -> Iterator[tuple[list[int], Ints]]:
    """The indices of some words whose lengths are in one group, and those words, padded."""
    by_group = defaultdict(list)
    for index, word in enumerate(words):
        by_group[group(len(word))].append(index)
    for indices in by_group.values():
        length = max(len(words[index]) for index in indices)
        rows = max(1, _CELLS_PER_BATCH // (operations * (length + 1)))
        for start in range(0, len(indices), rows):
            chosen = indices[start : start + rows]
            if len(chosen) == 1:
                yield chosen, words[chosen[0]][None]
                continue
            batch = np.full((len(chosen), length), FOREIGN)
            for row, index in zip(batch, chosen, strict=True):
                row[: len(words[index])] = words[index]
            yield chosen, batch


def require_traceable(rows: int, words: Sequence[Ints]) -> None:
    if rows * sum(map(len, words)) > MAX_TRACE_CELLS:
        raise LengthgenError(
            f"the trace would pass the limit of {MAX_TRACE_CELLS:,} values", "trace shorter words"
        )
