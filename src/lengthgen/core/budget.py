"""How long a search may go on."""

import math
import time


class OutOfBudgetError(Exception):
    """The search has to stop, with whatever it has established."""


class Budget:
    """A limit on seconds, on work, or on steps of the local search. The last two are counted
    alike on every machine."""

    def __init__(
        self, seconds: float = math.inf, work: float = math.inf, steps: float = math.inf
    ) -> None:
        self.seconds = seconds
        self._deadline = self._latest = time.monotonic() + seconds
        self._work, self._steps = work, steps

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    @property
    def is_out_of_work(self) -> bool:
        return self._work < 0

    def share(self, fraction: float, work: float = math.inf) -> "Budget":
        """A budget for one phase, which ends after this fraction of the time that is left."""
        return Budget(fraction * self.seconds_left, work)

    def cut_to(self, fraction: float) -> None:
        self._deadline -= (1 - fraction) * max(0, self.seconds_left)

    def end_within(self, seconds: float) -> None:
        """A later call may put the deadline off again, but never past the first one."""
        self._deadline = min(self._latest, time.monotonic() + seconds)

    def cancel(self) -> None:
        self._deadline = self._latest = -math.inf

    def step(self) -> None:
        self._steps -= 1
        self.spend()

    def spend(self, work: int = 0) -> None:
        """Raises `OutOfBudgetError` if anything has run out."""
        self._work -= work
        if min(self._work, self._steps, self.seconds_left) < 0:
            raise OutOfBudgetError
