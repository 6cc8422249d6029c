"""Batches that fit the clock, without knowing beforehand how slow the work is."""

import math
import time
from collections.abc import Iterator

_GRACE = 0.2
"""Seconds by which one item is allowed to pass the deadline."""


class Pace:
    """Predicts the time of one kind of work from how long it took on smaller items."""

    def __init__(self) -> None:
        self.refusals = 0
        """How often it left items undone, although there was time left."""
        self._timed: dict[int, tuple[int, float]] = {}

    def seconds_for(self, size: int) -> float:
        """Of one item. Attention and traces cost up to the square of their size."""
        if not self._timed:
            return 0.0
        smaller = [key for key in self._timed if key <= size.bit_length()]
        known, seconds = self._timed[max(smaller) if smaller else min(self._timed)]
        return seconds * max(1.0, size / known) ** 2

    def portions(
        self, size: int, count: int, deadline: float, most: float = math.inf
    ) -> Iterator[slice]:
        """Of `count` items, for as long as they fit. The caller's work on each portion is timed."""
        done = 0
        while done < count and (left := deadline - (started := time.monotonic())) > 0:
            each, fitting = self.seconds_for(size), min(most, count - done)
            if each > left + _GRACE:
                self.refusals += 1
                return
            if left < math.inf:
                fitting = min(fitting, left / (2 * each) if each else 1)
            portion = slice(done, done := done + max(1, int(fitting)))
            yield portion
            spent = (time.monotonic() - started) / (portion.stop - portion.start)
            self._timed[size.bit_length()] = max(1, size), spent
