"""A column of token numbers, compact enough for millions of rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lengthgen.core.vocabulary import Bools, Ints, Vocabulary
from lengthgen.core.wording import shorten
from lengthgen.task.layout import UNSCORED

NUMBER = np.dtype("<u2")
_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Sequences:
    """Rows of token numbers, laid end to end."""

    vocabulary: Vocabulary
    numbers: NDArray[np.uint16]
    sizes: Ints

    @cached_property
    def starts(self) -> Ints:
        return np.append(0, self.sizes.cumsum())

    def __getitem__(self, row: int) -> NDArray[np.uint16]:
        return self.numbers[self.starts[row] : self.starts[row + 1]]

    def as_bytes(self, rows: Ints) -> Iterator[bytes]:
        view = self.numbers.data
        spans = zip(self.starts[rows].tolist(), self.starts[rows + 1].tolist(), strict=True)
        return (view[start:stop].tobytes() for start, stop in spans)

    def only(self, rows: Ints) -> "Sequences":
        numbers = np.frombuffer(b"".join(self.as_bytes(rows)), NUMBER)
        return Sequences(self.vocabulary, numbers, self.sizes[rows])

    def padded(self, rows: Ints) -> Ints:
        columns = np.arange(self.sizes[rows].max())
        used = columns < self.sizes[rows, None]
        array = np.full(used.shape, UNSCORED)
        array[used] = self.numbers[(self.starts[rows, None] + columns)[used]]
        return array

    def spell(self, row: int) -> str:
        return shorten(self.vocabulary.spell(self[row][:100].tolist()))

    def counts(self, rows: Bools | None = None) -> Ints:
        """How often each token occurs, in these rows or in all."""
        counts = np.zeros(len(self.vocabulary), np.int64)
        for piece, numbers in self._pieces():
            chosen = numbers if rows is None else numbers[rows[piece].repeat(self.sizes[piece])]
            counts += np.bincount(chosen, minlength=len(counts))
        return counts

    def occurrences(self, tokens: Bools) -> Iterator[tuple[Ints, Ints]]:
        """The row and the token wherever one of these tokens stands, a piece at a time."""
        for piece, numbers in self._pieces():
            places = np.flatnonzero(tokens[numbers])
            rows = np.searchsorted(self.starts, self.starts[piece.start] + places, side="right") - 1
            yield rows, numbers[places].astype(np.int64)

    def rows_with(self, tokens: Bools) -> Bools:
        found = np.zeros(len(self.sizes), bool)
        for rows, _ in self.occurrences(tokens):
            found[rows] = True
        return found

    def _pieces(self) -> Iterator[tuple[slice, NDArray[np.uint16]]]:
        for start in range(0, len(self.sizes), _ROWS_AT_ONCE):
            stop = min(start + _ROWS_AT_ONCE, len(self.sizes))
            yield slice(start, stop), self.numbers[self.starts[start] : self.starts[stop]]
