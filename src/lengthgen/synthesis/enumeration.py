"""All programs of one size that fit a small sample, provided that no smaller one does.

Expressions are built bottom-up, and those with the same value at every prefix of the sample form
one class, of which one row of values is kept. A class belongs to the least size that reaches it.
That loses nothing: a larger member could be swapped for a smaller, and a smaller program would fit.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import TypeAlias

import numpy as np

from lengthgen.core.budget import Budget, OutOfBudgetError
from lengthgen.core.vocabulary import Bools, Ints, Vocabulary
from lengthgen.crasp import operators as op
from lengthgen.crasp.interpreter import Values
from lengthgen.crasp.operators import Sort
from lengthgen.synthesis.grammar import Grammar, Kind, Production, productions
from lengthgen.synthesis.sample import CountType, Letters, Sample, pointwise
from lengthgen.synthesis.trees import Tree

_CELLS_AT_ONCE = 1_000_000
_CELLS_TO_SIFT_AT_ONCE = 30_000
_MAX_BYTES = 400_000_000
_WORK_OF_A_CALL = 10_000
"""NumPy's overhead, in the unit of work: one value at one prefix."""
_LEAST_USE_OF_A_RULE = 6
"""No `Out` of 5 symbols gains by using a name twice: `X + X < 1` is as long as `2 * X < 1`."""


def fitting(
    grammar: Grammar, labelled: Mapping[Letters, bool], size: int, budget: Budget
) -> Iterator[Tree]:
    """The programs, each with its rules written out, so that a tree's own size may be greater."""
    longest = max(map(len, labelled), default=0)
    # No symbol more than doubles a count, and it takes four to count and then compare.
    largest = max(longest, 4) * 2 ** max(size - 4, 0)
    counts: CountType = np.int16 if largest < 2**15 else np.int64
    sample = Sample(Vocabulary(grammar.letters), labelled, counts)
    return _Bank(grammar, sample, budget, ()).programs(size)


@dataclass(frozen=True)
class _Rule:
    """A class that a program has named, so that each use of it is one symbol."""

    bank: "_Bank"
    kind: Kind
    row: int


_Bodies: TypeAlias = Mapping[_Rule, Tree]
"""A member for each rule. All uses must have the same one, or naming it would save nothing."""


@dataclass(frozen=True)
class _Level:
    """The classes of one sort and size."""

    values: Values
    ends: Ints
    origins: Sequence[tuple[Production | _Rule, Ints]]
    """For each choice of operands, the row that it gives; negative if a smaller size has it."""

    @cached_property
    def at_ends(self) -> Values:
        """With shape (words, classes)."""
        return np.ascontiguousarray(self.values[:, self.ends].T)


class _Bank:
    def __init__(
        self, grammar: Grammar, sample: Sample, budget: Budget, rules: tuple[_Rule, ...]
    ) -> None:
        self._grammar, self._sample, self._budget, self._rules = grammar, sample, budget, rules
        self._levels: dict[Kind, _Level] = {}
        self._classes: dict[Sort, dict[bytes, int]] = {sort: {} for sort in Sort}
        self._bytes = 0
        # The longest words rule out the most, so they go first.
        self._ends, self._labels = sample.ends[::-1], sample.labels[::-1]

    def programs(self, size: int) -> Iterator[Tree]:
        """Those with the rules so far and any further ones, in `size` more symbols."""
        yield from self._outputs(size, self._labels)
        yield from (Tree(op.Not(), each) for each in self._outputs(size - 1, ~self._labels))
        for kind in product(Sort, range(2, size - _LEAST_USE_OF_A_RULE + 1)):
            for row in range(len(self._level(kind).values)):
                rules = (*self._rules, _Rule(self, kind, row))
                bank = _Bank(self._grammar, self._sample, self._budget, rules)
                yield from bank.programs(size - kind[1])

    def _outputs(self, size: int, labels: Bools) -> Iterator[Tree]:
        """Only the ends of the words matter here, so the largest formulas are never stored."""
        if not size:
            return
        for production in productions(self._grammar, (Sort.TRUTH, size)):
            if not production.operands:
                self._budget.spend(_WORK_OF_A_CALL)
                if np.array_equal(self._sample.apply(production.operator, [])[self._ends], labels):
                    yield Tree(production.operator)
            elif production.operator != op.Not():
                left, right = (self._level(kind).at_ends for kind in production.operands)
                for rows in self._pairs_that_give(labels, production.operator, left, right):
                    for bodies in _choices_of_bodies(self._rules):
                        yield from self._made_by(production, rows, bodies)

    def _pairs_that_give(
        self, labels: Bools, operator: op.Operator, left: Values, right: Values
    ) -> Iterator[tuple[int, int]]:
        """Sifts all pairs by a few words, and those that remain by a few more."""
        if not right.shape[1]:
            return
        stride = max(1, _CELLS_AT_ONCE // right.shape[1])
        for start in range(0, left.shape[1], stride):
            some = left[:, start : start + stride]
            pairs = some.shape[1] * right.shape[1]
            done = max(8, _CELLS_TO_SIFT_AT_ONCE // pairs)
            self._budget.spend(_WORK_OF_A_CALL + pairs * min(done, len(labels)) // 4)
            given = pointwise(operator, [some[:done, :, None], right[:done, None, :]])
            firsts, seconds = np.nonzero((given == labels[:done, None, None]).all(axis=0))
            while len(firsts) and done < len(labels):
                words = slice(done, done := done + max(4, _CELLS_TO_SIFT_AT_ONCE // len(firsts)))
                given = pointwise(operator, [some[words, firsts], right[words, seconds]])
                kept = (given == labels[words, None]).all(axis=0)
                firsts, seconds = firsts[kept], seconds[kept]
            yield from zip((start + firsts).tolist(), seconds.tolist(), strict=True)

    def _level(self, kind: Kind) -> _Level:
        if kind not in self._levels:
            if kind[1] > 1:
                for sort in Sort:
                    self._level((sort, kind[1] - 1))
            self._levels[kind] = self._build(kind)
        return self._levels[kind]

    def _build(self, kind: Kind) -> _Level:
        sort, size = kind
        classes = self._classes[sort]
        before = len(classes)
        named = [rule for rule in self._rules if size == 1 and rule.kind[0] is sort]
        origins: list[tuple[Production | _Rule, Ints]] = []
        sources: list[Production | _Rule] = [*productions(self._grammar, kind), *named]
        for source in sources:
            numbers: list[int] = []
            for values in self._values(source):
                rows = values.view(f"V{values.shape[1] * values.itemsize}").ravel().tolist()
                known = len(classes)
                numbers += [classes.setdefault(row, len(classes)) for row in rows]
                self._bytes += 2 * (len(classes) - known) * len(rows[0])
                if self._bytes > _MAX_BYTES:
                    raise OutOfBudgetError
            origins.append((source, np.array(numbers, np.int64) - before))
        dtype = bool if sort is Sort.TRUTH else self._sample.counts
        fresh = np.frombuffer(b"".join(islice(classes, before, None)), dtype)
        return _Level(fresh.reshape(-1, self._sample.columns), self._ends, origins)

    def _values(self, source: Production | _Rule) -> Iterator[Values]:
        """One row for each choice of operands, in batches."""
        if isinstance(source, _Rule):
            yield source.bank._level(source.kind).values[source.row][None]
            return
        operands = [self._levels[kind].values for kind in source.operands]
        shape = [len(each) for each in operands]
        total, stride = math.prod(shape), max(1, _CELLS_AT_ONCE // self._sample.columns)
        for start in range(0, total, stride):
            choices = np.arange(start, min(total, start + stride))
            self._budget.spend(_WORK_OF_A_CALL + len(choices) * (self._sample.columns + 100))
            rows = np.unravel_index(choices, shape) if shape else ()
            chosen = [each.take(some, axis=0) for each, some in zip(operands, rows, strict=True)]
            yield self._sample.apply(source.operator, chosen).reshape(len(choices), -1)

    def _members(self, kind: Kind, row: int, bodies: _Bodies) -> Iterator[Tree]:
        for source, rows in self._levels[kind].origins:
            for choice in np.flatnonzero(rows == row):
                if isinstance(source, _Rule):
                    yield bodies[source]
                else:
                    shape = [len(self._levels[each].values) for each in source.operands]
                    operands = [*map(int, np.unravel_index(choice, shape))]
                    yield from self._made_by(source, operands, bodies)

    def _made_by(
        self, production: Production, rows: Sequence[int], bodies: _Bodies
    ) -> Iterator[Tree]:
        classes = zip(production.operands, rows, strict=True)
        operands = (self._members(kind, row, bodies) for kind, row in classes)
        return (Tree(production.operator, *each) for each in product(*operands))


def _choices_of_bodies(rules: Sequence[_Rule]) -> Iterator[_Bodies]:
    if not rules:
        yield {}
        return
    *earlier, last = rules
    for bodies in _choices_of_bodies(earlier):
        for body in last.bank._members(last.kind, last.row, bodies):
            yield {**bodies, last: body}
