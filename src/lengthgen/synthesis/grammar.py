"""Every way to make an expression of a given size from smaller ones.

This is all of C-RASP. What is left out is another way to write something no larger: a sum of
three as two sums, `x < y` as `y > x`, and so on.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple, TypeAlias

from lengthgen.crasp import operators as op
from lengthgen.crasp.operators import Sort
from lengthgen.synthesis.trees import CONNECTIVES

Kind: TypeAlias = tuple[Sort, int]
"""A sort and a size."""

_RELATIONS = ("=", ">", ">=", "!=", "<", "<=")
_EXTREMES = (op.Extreme("min"), op.Extreme("max"))


class Production(NamedTuple):
    operator: op.Operator
    operands: tuple[Kind, ...] = ()


@dataclass(frozen=True)
class Grammar:
    letters: tuple[str, ...]
    positions: bool
    """Whether periodic tests and windows are allowed."""


@cache
def productions(grammar: Grammar, kind: Kind) -> tuple[Production, ...]:
    sort, size = kind
    return tuple((_formulas if sort is Sort.TRUTH else _counts)(grammar, size))


def _formulas(grammar: Grammar, size: int) -> Iterator[Production]:
    if size == 1:
        yield from (Production(op.Truth(value)) for value in (True, False))
        yield from (Production(op.Letter(letter)) for letter in grammar.letters)
        return
    for left, right in _falling(size - 1, 2):
        for relation in _RELATIONS[: 4 if left == right else 6]:
            yield Production(op.Compare(relation), ((Sort.COUNT, left), (Sort.COUNT, right)))
        for connective in CONNECTIVES:
            yield Production(connective, ((Sort.TRUTH, right), (Sort.TRUTH, left)))
    yield Production(op.Not(), ((Sort.TRUTH, size - 1),))
    if grammar.positions:
        for remainder, modulus in _rising_pairs(size - 1):
            if remainder < modulus:
                yield Production(op.Periodic(modulus, remainder))


def _counts(grammar: Grammar, size: int) -> Iterator[Production]:
    def counts(*sizes: int) -> tuple[Kind, ...]:
        return tuple((Sort.COUNT, each) for each in sizes)

    for number in _numbers(size):
        yield from (Production(op.Constant(each)) for each in dict.fromkeys([number, -number]))
    if size == 1:
        return
    yield Production(op.Count(), ((Sort.TRUTH, size - 1),))
    for left, right in _falling(size - 1, 2):
        yield Production(op.Sum((1, 1)), counts(left, right))
    for left in range(1, size - 1):
        yield Production(op.Sum((1, -1)), counts(left, size - 1 - left))
    yield Production(op.Sum((-1,)), counts(size - 1))
    for length in range(2, size - 1):
        for factor in _numbers(length):
            yield Production(op.Sum((factor,)), counts(size - 1 - length))
    for arity in range(2, size):
        for sizes, extreme in product(_falling(size - 1, arity), _EXTREMES):
            yield Production(extreme, counts(*sizes))
    for test, then in product(range(1, size), repeat=2):
        if (otherwise := size - 1 - test - then) > 0:
            yield Production(op.Choose(), ((Sort.TRUTH, test), *counts(then, otherwise)))
    if not grammar.positions:
        return
    for inner in range(1, size - 2):
        for near, far in _rising_pairs(size - 1 - inner):
            yield Production(op.Window(near, far), ((Sort.TRUTH, inner),))


def _numbers(length: int) -> range:
    """The natural numbers with so many bits."""
    return range(0 if length == 1 else 2 ** (length - 1), 2**length)


def _rising_pairs(length: int) -> Iterator[tuple[int, int]]:
    """Pairs `low <= high` with so many bits in all."""
    for high, low in _falling(length, 2):
        yield from (pair for pair in product(_numbers(low), _numbers(high)) if pair[0] <= pair[1])


def _falling(total: int, parts: int, most: int | None = None) -> Iterator[tuple[int, ...]]:
    """The ways to write `total` as a sum of positive parts, the largest first."""
    if parts == 0:
        if total == 0:
            yield ()
        return
    for first in range(1, min(total, most or total) + 1):
        yield from ((first, *rest) for rest in _falling(total - first, parts - 1, first))
