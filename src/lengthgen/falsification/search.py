"""The search for a shortest error.

Each round gives a batch of queries to every method. An error is shrunk at once, and from then on
only shorter inputs are tried. It ends early once exhaustion has covered all of those. Nothing is
worked out for a length before the search gets there.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Ints
from lengthgen.falsification.examiner import Examiner
from lengthgen.falsification.mutation import cuts, mutated
from lengthgen.falsification.pace import Pace
from lengthgen.results.records import SearchMethod
from lengthgen.task.base import Task
from lengthgen.task.domain import Case
from lengthgen.task.layout import NextToken

_SMALLEST_BATCH, _LARGEST_BATCH = 8, 256
_SYMBOLS_PER_BATCH = 20_000
_FIRST_HORIZON = 4
_GROWN_UP_TO, _GROWN_AT_ONCE = 200, 16
_SHARE_FOR_A_PROOF = 16
_SHARE_FOR_COUNTS = 0.75
"""Of the budget. The rest is for longer inputs than a certificate reaches."""
_LONGEST_COUNTED_AHEAD = 200
"""Counting the inputs of a length can take time in its square, without a look at the clock."""
_NEAR_MISSES_KEPT = 64
_ROUNDS_BEFORE_RESTART = 10
_PROGRESS = 0.01
"""A fall in the margin that keeps the present near misses from being given up."""
_IDLE_ROUNDS = 100
_MOST_REMEMBERED = 1_000_000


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
        task = examiner.predictor.task
        self.errors: list[Error] = []
        """Each is shorter than the one before."""
        self.right_up_to = 0
        """The model was right on every input up to this length."""
        self.obstacle: str | None = None
        """Why the task could not give some of the longer inputs."""
        self.domain = task.domain(longest)
        self._examiner, self._task, self._rng = examiner, task, rng
        self._open = range(1, longest + 1)
        """The lengths that might still hold a shorter error."""
        self._occurs = cache(lambda n: task.has_length(n) or bool(task.mixture(range(n, n + 1))))
        self._drawing, self._solving = Pace(), Pace()
        self._named = _named_inputs(task) if self.domain else []
        self._remaining: Iterator[Case] | None = None
        self._exhausting = self._can_prove = bool(self.domain or task.total_examples)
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
        self._skip_absent_lengths()
        self._certify()
        self._attack_drawn(suspects)
        # Lengths start low, where queries are cheap and a poor model's errors need no shrinking.
        horizon = _FIRST_HORIZON
        while self._open and not examiner.is_spent and idle < _IDLE_ROUNDS:
            before, refusals = examiner.queries.total(), self._refusals()
            count = min(max(_SMALLEST_BATCH, before // 16), _LARGEST_BATCH)
            self._exhaust(count * (_SHARE_FOR_A_PROOF if self._proof_is_near() else 1))
            for method in (self._sample, self._construct, self._mutate, self._mutate):
                if self._open and not examiner.is_spent:
                    length = self._pick_length(horizon)
                    method(length, max(2, min(count, _SYMBOLS_PER_BATCH // length)))
            fitted = self._refusals() == refusals
            horizon = (
                min(_widened(horizon), self._open.stop - 1) if fitted else max(1, horizon // 2)
            )
            self._stalled += 1
            if self._stalled > _ROUNDS_BEFORE_RESTART:
                self._near_misses = []
            idle = idle + 1 if examiner.queries.total() == before else 0

    def _certify(self) -> None:
        """Close lengths by their count vectors, if the model sees no more than those."""
        examiner = self._examiner
        if not (self.domain and examiner.predictor.parameters):
            return
        from lengthgen.falsification.certificate import CERTAIN, certificate_for  # loads torch

        if (certificate := certificate_for(examiner.predictor)) is None:
            return
        for layer in certificate.layers():
            is_affordable = examiner.share_spent < _SHARE_FOR_COUNTS
            if not (self._open and is_affordable and layer.vectors <= examiner.queries_left):
                return
            examiner.note_count_vectors(layer.vectors, layer.length)
            if layer.least_margin < CERTAIN:
                (case,) = self.domain.cases(certificate.word(layer)[None])
                if case and examiner.mistake(case) is not None:
                    examiner.first_error_after = examiner.queries.total()
                    self._record(Error(case, "counts", layer.length))
                return
            self.right_up_to = layer.length
            self._open = range(max(self._open.start, layer.length + 1), self._open.stop)
            self._skip_absent_lengths()

    def _refusals(self) -> int:
        return sum(each.refusals for each in (self._examiner.pace, self._drawing, self._solving))

    def _skip_absent_lengths(self) -> None:
        while self._open and not self._occurs(self._open[0]):
            self._open = self._open[1:]

    def _pick_length(self, horizon: int) -> int:
        """Mostly one of the longest, where errors are likeliest."""
        low, high = self._open[0], max(self._open[0], min(horizon, self._open[-1]))
        anywhere = self._rng.random() < 0.25
        start = int(self._rng.integers(low, high + 1)) if anywhere else high
        found = filter(self._occurs, range(start, low - 1, -1))
        return [*islice(found, 1 if anywhere else int(self._rng.integers(1, 4)))][-1]

    def _proof_is_near(self) -> bool:
        """Whether exhaustion might cover every length that is still open."""
        if not self._exhausting or (self.domain and self._open[-1] > _LONGEST_COUNTED_AHEAD):
            return False
        most = max(map(self._count, [self._open[0], *self._open[-2:]]))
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
                self.right_up_to, self._open, self._remaining = length, self._open[1:], None
                self._skip_absent_lengths()
            count -= max(1, len(cases))

    def _every_case(self, length: int) -> Iterator[Case]:
        if total := self._task.total_examples:
            for _, examples in self._task.any_examples(range(length, length + 1), total, self._rng):
                yield from Case.each(length, examples)
        elif domain := self.domain:
            for words in domain.every(length):
                for start in range(0, len(words), _LARGEST_BATCH):
                    cases = self._solved(part := words[start : start + _LARGEST_BATCH])
                    if len(cases) < len(part):  # valid words may be few and far between
                        self._exhausting = False
                        return
                    yield from (case for case in cases if case and case.length == length)

    def _solved(self, words: Ints) -> list[Case | None]:
        """The inputs of as many words as there is time for."""
        assert self.domain
        portions = self._solving.portions(words.shape[1], len(words), self._examiner.deadline)
        return [case for portion in portions for case in self.domain.cases(words[portion])]

    def _sample(self, length: int, count: int) -> None:
        self._attack_drawn(self._drawn(self._task, length, count))

    def _drawn(self, task: Task, length: int, count: int) -> list[Case]:
        only, cases = range(length, length + 1), list[Case]()
        if not task.mixture(only):
            return []
        try:
            for portion in self._drawing.portions(length, count, self._examiner.deadline):
                drawn = task.draw(length, portion.stop - portion.start, self._rng, only)
                cases += Case.each(length, drawn)
        except LengthgenError as error:
            if length <= self._examiner.longest_asked or not self._examiner.longest_asked:
                raise
            # A sampler may run out of tokens, and a trace may pass its limit.
            self.obstacle, self._can_prove = error.message, False
            self._open = range(self._open.start, length)
            return []
        return cases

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
            found = [domain.word_of(case.prompt) for case in cases]
            if not found:
                return
            words = np.array([each for each in found if len(each) == len(found[0])])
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
        pairs = zip(self._solved(words), words, strict=False)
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
            if each.case.length in self._open and key not in self._seen:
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
        self._open = range(self._open.start, length)
        self._examiner.keep_time_to_confirm(error.case)
        self._near_misses = [each for each in self._near_misses if each.length < length]


def _widened(horizon: int) -> int:
    """A sampler may grow short words from all shorter ones, which must not happen in one go."""
    return 2 * horizon if horizon > _GROWN_UP_TO else horizon + min(horizon, _GROWN_AT_ONCE)


def _named_inputs(task: Task) -> list[Task]:
    """The task's other distributions of prompts, which were made to be hard."""
    others = (task.with_inputs(name) for name in task.inputs)
    return [each for each in others if not isinstance(each.layout, NextToken)]
