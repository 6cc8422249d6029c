"""Puts inputs to a model within a budget, and keeps count."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from lengthgen.core.vocabulary import Floats
from lengthgen.evaluation.subjects import Subject
from lengthgen.results.records import SearchMethod
from lengthgen.task.domain import Case

_WORK_PER_BATCH = 2e9
"""In tokens times parameters: so little that the clock is read several times a second."""
_HOPED_QUERIES_PER_SECOND = 50_000
_NEAR_TIE = 1e-3
"""Below this margin, the rounding in a batch might decide otherwise than a run alone."""


@dataclass(frozen=True)
class Budget:
    """Only a limit in seconds makes a result depend on the machine's speed."""

    seconds: float = math.inf
    queries: float = math.inf
    work: float = math.inf
    """The tokens of all queries, times the model's parameters."""


class Examiner:
    def __init__(self, subject: Subject, budget: Budget) -> None:
        self.subject = subject
        self.budget = budget
        self.queries = Counter[SearchMethod]()
        self.first_error_after: int | None = None
        self.longest_asked = 0
        self._parameters = sum(each.numel() for each in subject.model.parameters())
        self._work = 0.0
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def queries_left(self) -> float:
        return self.budget.queries - self.queries.total()

    @property
    def queries_in_reach(self) -> float:
        """A hopeful guess at how many more there can be. It does not read the clock."""
        return min(self.queries_left, self.budget.seconds * _HOPED_QUERIES_PER_SECOND)

    @property
    def is_spent(self) -> bool:
        return self.queries_left <= 0 or self._work >= self.budget.work or self._is_late

    @property
    def _is_late(self) -> bool:
        return self.seconds >= self.budget.seconds

    def margins(self, cases: Sequence[Case], method: SearchMethod) -> Floats:
        """Negative for a wrong answer, and NaN for an input that the model was not asked."""
        margins, done = np.full(len(cases), np.nan), 0
        works = np.array([1 + len(each.prompt) + len(each.answer) for each in cases], float)
        works *= self._parameters
        while done < len(cases) and not self.is_spent:
            room = min(_WORK_PER_BATCH, self.budget.work - self._work)
            count = int(min(max(1, (works[done:].cumsum() <= room).sum()), self.queries_left))
            part = slice(done, done + count)
            margins[part] = found = self._settled(cases[part])
            lengths = [each.length for each in compress(cases[part], ~np.isnan(found))]
            self.queries[method] += len(lengths)
            self.longest_asked = max([self.longest_asked, *lengths])
            self._work += works[part].sum()
            if self.first_error_after is None and (found < 0).any():
                self.first_error_after = self.queries.total()
            done += count
        return margins

    def _settled(self, cases: Sequence[Case]) -> Floats:
        margins = self.subject.margins(cases)
        for row in np.flatnonzero(abs(margins) < _NEAR_TIE).tolist():
            if self._is_late:  # rounded weights tie often, and a run alone is slow
                margins[row] = np.nan
            else:
                margins[row] = -_NEAR_TIE if self.subject.mistake(cases[row]) else _NEAR_TIE
        return margins
