"""Puts inputs to a predictor within a budget, and keeps count."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lengthgen.core.vocabulary import Floats
from lengthgen.evaluation.predictor import Predictor, Questions, Tokens
from lengthgen.falsification.pace import Pace
from lengthgen.results.records import SearchMethod
from lengthgen.task.domain import Case
from lengthgen.task.layout import Examples, padded

_HOPED_QUERIES_PER_SECOND = 50_000
_NEAR_TIE = 1e-3
"""Below this margin, the rounding in a batch might decide otherwise than a run alone."""
_SECONDS_TO_SHOW_AN_ERROR = 0.3


@dataclass(frozen=True)
class Budget:
    """Only a limit in seconds makes a result depend on the machine's speed."""

    seconds: float = math.inf
    queries: float = math.inf
    work: float = math.inf
    """The tokens of all queries, times the model's parameters."""


class Examiner:
    def __init__(self, predictor: Predictor, budget: Budget) -> None:
        self.predictor = predictor
        self.budget = budget
        self.pace = Pace()
        self.queries = Counter[SearchMethod]()
        self.first_error_after: int | None = None
        self.longest_asked = 0
        self._work = 0.0
        self._started = time.monotonic()
        self.deadline = self._started + budget.seconds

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
        return time.monotonic() >= self.deadline

    def margins(self, cases: Sequence[Case], method: SearchMethod) -> Floats:
        """Negative for a wrong answer, and NaN for an input that the model was not asked."""
        margins, groups = np.full(len(cases), np.nan), defaultdict(list)
        for row, case in enumerate(cases):
            groups[case.length, len(case.prompt)].append(row)
        for (length, _), rows in sorted(groups.items()):
            if self.is_spent:
                break
            size = max(_size(cases[row]) for row in rows)
            work = size * self.predictor.parameters
            affordable = max(1, (self.budget.work - self._work) / max(1, work))
            count = int(min(len(rows), self.queries_left, affordable))
            at_once = self.predictor.rows_at_once or math.inf
            for portion in self.pace.portions(size, count, self.deadline, at_once):
                margins[rows[portion]] = found = self._settled([cases[n] for n in rows[portion]])
                self._work += work * len(found)
                if asked := np.count_nonzero(~np.isnan(found)):
                    self.queries[method] += int(asked)
                    self.longest_asked = max(self.longest_asked, length)
                if (found < 0).any():
                    self.first_error_after = self.first_error_after or self.queries.total()
                    if self.predictor.rows_at_once:  # the rest are slow to ask, and no shorter
                        return margins
        return margins

    @property
    def share_spent(self) -> float:
        budget = self.budget
        spent = self.seconds / budget.seconds, self.queries.total() / budget.queries
        return max(*spent, self._work / budget.work)

    def note_count_vectors(self, vectors: int, length: int) -> None:
        """Each stands for many inputs, and costs about as much as one token of one."""
        self.queries["counts"] += vectors
        self._work += vectors * self.predictor.parameters
        self.longest_asked = max(self.longest_asked, length)

    def keep_time_to_confirm(self, error: Case) -> None:
        self.deadline = self._started + self.budget.seconds - self.pace.seconds_for(_size(error))

    def mistake(self, case: Case) -> Tokens | None:
        """What the model says when it is run on this input alone, if that is wrong."""
        deadline = max(self.deadline, time.monotonic()) + _SECONDS_TO_SHOW_AN_ERROR
        return self.predictor.mistake(self._questions([case]), deadline)

    def _settled(self, cases: Sequence[Case]) -> Floats:
        margins = self.predictor.margins(self._questions(cases))
        for row in np.flatnonzero(abs(margins) < _NEAR_TIE).tolist():
            if self._is_late:  # rounded weights tie often, and a run alone is slow
                margins[row] = np.nan
            else:
                margins[row] = _NEAR_TIE if self.mistake(cases[row]) is None else -_NEAR_TIE
        return margins

    def _questions(self, cases: Sequence[Case]) -> Questions:
        prompts = np.array([each.prompt for each in cases], np.int64)
        examples = Examples(prompts, padded([each.answer for each in cases]))
        return Questions(self.predictor.task, cases[0].length, examples)


def _size(case: Case) -> int:
    return 1 + len(case.prompt) + len(case.answer)
