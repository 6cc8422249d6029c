"""One time limit for all methods."""

import time


class OutOfTimeError(Exception):
    """Unwinds whichever method is running. It never leaves this package."""


class Clock:
    def __init__(self, seconds: float) -> None:
        self.limit = seconds
        self._end = self._deadline = time.monotonic() + seconds

    def seconds_left(self) -> float:
        """Raises `OutOfTimeError` if there are none."""
        left = self._end - time.monotonic()
        if left <= 0:
            raise OutOfTimeError
        return left

    def end_within(self, seconds: float) -> None:
        """A later call may put the end off again, but never past the limit."""
        self._end = min(self._deadline, time.monotonic() + seconds)
