"""The search for a shortest error.

Each round gives a batch of queries to every method. An error is shrunk at once, and from then on
only shorter inputs are tried. It ends early once exhaustion has covered all of those.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from lengthgen.core.vocabulary import Ints
from lengthgen.falsification.examiner import Examiner
from lengthgen.falsification.mutation import cuts, mutated
from lengthgen.results.records import SearchMethod
from lengthgen.task.base import Task
from lengthgen.task.domain import Case
from lengthgen.task.domains import domain_of
from lengthgen.task.layout import NextToken
from lengthgen.task.resolve import with_inputs
from lengthgen.task.sources.examples.task import ExampleTask

_SMALLEST_BATCH, _LARGEST_BATCH = 8, 256
_SYMBOLS_PER_BATCH = 20_000
_FIRST_HORIZON = 4
_SHARE_FOR_A_PROOF = 16
_LONGEST_COUNTED_AHEAD = 200
"""Counting the inputs of a length can take time in its square, without a look at the clock."""
_NEAR_MISSES_KEPT = 64
_ROUNDS_BEFORE_RESTART = 10
_PROGRESS = 0.01
"""A fall in the margin that keeps the present near misses from being given up."""
_IDLE_ROUNDS = 100
_MOST_REMEMBERED = 2_000_000


class Error(NamedTuple):
    case: Case
    method: SearchMethod
    found_at: int
    """Its length before it was shrunk."""


class _Candidate(NamedTuple):
    case: Case
    word: Ints | None


@dataclass(frozen=True)
class _NearMiss:
    margin: float
    length: int
    word: Ints


class Search:
    def __init__(self, examiner: Examiner, longest: int, rng: np.random.Generator) -> None:
        task = examiner.subject.task
        self.errors: list[Error] = []
        """Each is shorter than the one before."""
        self.right_up_to = 0
        """The model was right on every input up to this length."""
        self.domain = domain_of(task, longest)
        self._examiner, self._task, self._rng = examiner, task, rng
        self._among = range(1, longest + 1)
        drawn = task.mixture(self._among)
        self._open = deque(n for n in self._among if n in drawn or task.has_length(n))
        """The lengths that might still hold a shorter error."""
        self._named = _named_inputs(task) if self.domain else []
        self._remaining: Iterator[Case] | None = None
        self._exhausting = self._can_prove = bool(self.domain) or isinstance(task, ExampleTask)
        self._count = cache(self._estimate_count)
        self._near_misses: list[_NearMiss] = []
        self._stalled = 0
        self._seen: set[int] = set()

    @property
    def is_complete(self) -> bool:
        """Whether every input was tried that is shorter than the last error, or else every one."""
        return self._can_prove and not self._open

    def run(self, suspects: Sequence[Case]) -> None:
        """`suspects` are drawn examples that the model is thought to get wrong."""
        examiner, idle = self._examiner, 0
        self._attack_drawn(suspects)
        # Lengths start low, where queries are cheap and a poor model's errors need no shrinking.
        horizon = _FIRST_HORIZON
        while self._open and not examiner.is_spent and idle < _IDLE_ROUNDS:
            before = examiner.queries.total()
            count = min(max(_SMALLEST_BATCH, before // 16), _LARGEST_BATCH)
            self._exhaust(count * (_SHARE_FOR_A_PROOF if self._proof_is_near() else 1))
            for method in (self._sample, self._construct, self._mutate, self._mutate):
                if self._open and not examiner.is_spent:
                    length = self._pick_length(horizon)
                    method(length, max(2, min(count, _SYMBOLS_PER_BATCH // length)))
            horizon = min(2 * horizon, self._among[-1])
            self._stalled += 1
            if self._stalled > _ROUNDS_BEFORE_RESTART:
                self._near_misses = []
            idle = idle + 1 if examiner.queries.total() == before else 0

    def _pick_length(self, horizon: int) -> int:
        """Mostly one of the longest, where errors are likeliest."""
        lengths = [n for n in self._open if n <= horizon] or [self._open[0]]
        reach = len(lengths) if self._rng.random() < 0.25 else min(len(lengths), 3)
        return lengths[-1 - self._rng.integers(reach)]

    def _proof_is_near(self) -> bool:
        """Whether exhaustion might cover every length that is still open."""
        if not self._exhausting or (self.domain and self._open[-1] > _LONGEST_COUNTED_AHEAD):
            return False
        most = max(self._count(self._open[0]), self._count(self._open[-1]))
        return most * len(self._open) <= self._examiner.queries_in_reach

    def _estimate_count(self, length: int) -> float:
        # A file's examples are gone through however many they are: there are no other inputs.
        return self.domain.estimated_count(length, self._rng) if self.domain else 0

    def _exhaust(self, count: int) -> None:
        while self._exhausting and self._open and count > 0 and not self._examiner.is_spent:
            length = self._open[0]
            if self._remaining is None:
                if self._count(length) > self._examiner.queries_in_reach:
                    self._exhausting = False
                    return
                self._remaining = self._every_case(length)
            # One more than asked for, so that a length is closed with its last input.
            cases = list(islice(self._remaining, count + 1))
            margins = self._examiner.margins(cases, "exhaustive")
            if (margins < 0).any():
                self._record(Error(cases[np.nanargmin(margins)], "exhaustive", length))
            elif np.isnan(margins).any() or not self._exhausting:
                self._exhausting = False
            elif len(cases) <= count:
                self.right_up_to = self._open.popleft()
                self._remaining = None
            count -= max(1, len(cases))

    def _every_case(self, length: int) -> Iterator[Case]:
        if isinstance(task := self._task, ExampleTask):
            only = range(length, length + 1)
            for _, examples in task.distinct(only, len(task.data), self._rng, held_out=False):
                yield from Case.each(length, examples)
        elif domain := self.domain:
            for words in domain.every(length):
                for start in range(0, len(words), _LARGEST_BATCH):
                    if self._examiner.is_spent:  # valid words may be few and far between
                        self._exhausting = False
                        return
                    cases = domain.cases(words[start : start + _LARGEST_BATCH])
                    yield from (case for case in cases if case and case.length == length)

    def _sample(self, length: int, count: int) -> None:
        self._attack_drawn(self._drawn(self._task, length, count))

    def _drawn(self, task: Task, length: int, count: int) -> list[Case]:
        return Case.each(length, task.draw(length, count, self._rng, self._among))

    def _attack_drawn(self, cases: Sequence[Case]) -> None:
        domain = self.domain
        words = (domain.word_of(case.prompt) if domain else None for case in cases)
        self._attack(list(map(_Candidate, cases, words)), "random")

    def _construct(self, length: int, count: int) -> None:
        if not (domain := self.domain):
            return
        if self._named and self._rng.random() < 0.25:
            other = self._named[self._rng.integers(len(self._named))]
            cases = self._drawn(other, length, count)
            words = np.array([domain.word_of(case.prompt) for case in cases])
        else:
            words = domain.structured(self._size_for(length), count, self._rng)
        self._attack(self._candidates(words), "structured")

    def _mutate(self, length: int, count: int) -> None:
        if not (self.domain and self._near_misses):
            return
        rng, near = self._rng, self._near_misses
        size = len(near[self._ranks(len(near), 1)[0]].word)
        alike = [each.word for each in near if len(each.word) == size]
        parents = np.array(alike)[self._ranks(len(alike), count)]
        if rng.random() < 0.4:
            size = self._size_for(length)
        self._attack(self._candidates(mutated(parents, size, self.domain, rng)), "guided")

    def _ranks(self, among: int, count: int) -> Ints:
        """Mostly low ones."""
        return (among * self._rng.random(count) ** 3).astype(np.int64)

    def _size_for(self, length: int) -> int:
        assert self.domain
        sizes = self.domain.sizes(length)
        return sizes[int(self._rng.integers(len(sizes)))]

    def _candidates(self, words: Ints) -> list[_Candidate]:
        assert self.domain
        pairs = zip(self.domain.cases(words), words, strict=True)
        return [_Candidate(case, word) for case, word in pairs if case]

    def _attack(self, candidates: Sequence[_Candidate], method: SearchMethod) -> None:
        wrong = self._shortest_wrong(candidates, method)
        found_at = wrong.case.length if wrong else 0
        while wrong:
            self._record(Error(wrong.case, method, found_at))
            wrong = self._shrunk(wrong)

    def _shrunk(self, wrong: _Candidate) -> _Candidate | None:
        if self.domain and wrong.word is not None and self._open:
            for words in cuts(wrong.word, self._rng):
                if self._examiner.is_spent:
                    break
                words = np.vstack([words, self.domain.repaired(words, self._rng)])
                if shorter := self._shortest_wrong(self._candidates(words), "shrinking"):
                    return shorter
        return None

    def _shortest_wrong(
        self, candidates: Sequence[_Candidate], method: SearchMethod
    ) -> _Candidate | None:
        """Asks those that are new and might be of use, and keeps the nearest misses."""
        if len(self._seen) > _MOST_REMEMBERED:
            self._seen.clear()
        new = []
        for each in candidates:
            key = hash(each.case[:2])
            if self._open[0] <= each.case.length <= self._open[-1] and key not in self._seen:
                self._seen.add(key)
                new.append(each)
        margins = self._examiner.margins([each.case for each in new], method).tolist()
        asked = list(zip(margins, new, strict=True))
        self._keep([_NearMiss(m, c.length, w) for m, (c, w) in asked if m > 0 and w is not None])
        wrong = [(each.case.length, margin, each) for margin, each in asked if margin < 0]
        return min(wrong, key=lambda each: each[:2])[2] if wrong else None

    def _keep(self, misses: list[_NearMiss]) -> None:
        before = self._near_misses[0].margin if self._near_misses else math.inf
        # The newer come first, so that on a plateau the search drifts instead of standing still.
        ranked = sorted(misses + self._near_misses, key=lambda each: each.margin)
        self._near_misses = ranked[:_NEAR_MISSES_KEPT]
        if ranked and ranked[0].margin < before - _PROGRESS:
            self._stalled = 0

    def _record(self, error: Error) -> None:
        self.errors.append(error)
        length = error.case.length
        while self._open and self._open[-1] >= length:
            self._open.pop()
        self._near_misses = [each for each in self._near_misses if each.length < length]


def _named_inputs(task: Task) -> list[Task]:
    """The task's other distributions of prompts, which were made to be hard."""
    others = (with_inputs(task, name) for name in task.inputs)
    return [each for each in others if not isinstance(each.layout, NextToken)]
