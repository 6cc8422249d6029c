"""Finds out what a function does with positions, by calling it on very large ones.

RASP-L may compare positions and step from them. The positions passed in record any other
arithmetic. In case the function first turns them into plain numbers, its results are examined too:
for positions in a fixed order, they must be one fixed value, or one position plus a fixed offset.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, permutations
from random import Random
from typing import Any

import numpy as np

from lengthgen.core.errors import LengthgenError

_SAMPLES = 12
_MAX_ORDERS = 24
_ROUND_NUMBER = math.lcm(*range(1, 257))
"""Scaling a sample by this makes a test for divisibility come out true."""


@dataclass
class Behaviour:
    constants: set[int] = field(default_factory=set)
    passes_on: dict[int, set[int]] = field(default_factory=dict)
    """For each argument that the result follows, the offsets that are added to it."""
    compared_at: set[int] = field(default_factory=set)
    """The distances at which two positions were compared."""
    does_arithmetic: bool = False
    raises: LengthgenError | None = None


class _Watched(int):
    """A position plus `offset`, or with `is_gap` a difference, which only a constant may meet."""

    __array_ufunc__ = None
    behaviour: Behaviour
    offset: int
    is_gap: bool

    @classmethod
    def of(
        cls, value: int, behaviour: Behaviour, offset: int = 0, is_gap: bool = False
    ) -> "_Watched":
        watched = cls(value)
        watched.behaviour, watched.offset, watched.is_gap = behaviour, offset, is_gap
        return watched

    def __add__(self, other: Any) -> Any:
        if isinstance(other, _Watched) or not isinstance(other, int | np.integer | np.bool_):
            return self.illegal(other)
        step = int(other)
        return self.of(int(self) + step, self.behaviour, self.offset + step, self.is_gap)

    def __sub__(self, other: Any) -> Any:
        if not isinstance(other, _Watched):
            return self + -(other + 0)
        if self.is_gap or other.is_gap:
            return self.illegal(other)
        return self.of(int(self) - int(other), self.behaviour, self.offset - other.offset, True)

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, _Watched) and other in (0, 1):
            return self if other else 0
        return self.illegal(other)

    def __neg__(self) -> Any:
        return self.of(-int(self), self.behaviour, -self.offset, is_gap=True)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __abs__(self) -> Any:
        return self if int(self) >= 0 else -self

    __radd__, __rmul__, __hash__ = __add__, __mul__, int.__hash__

    def illegal(self, other: Any) -> int:
        self.behaviour.does_arithmetic = True
        return 0

    def compare(self, comparison: Callable[[Any, Any], bool], other: Any) -> np.bool_:
        if not isinstance(other, _Watched):
            other = other.item() if isinstance(other, np.generic) else other
            if self.is_gap and isinstance(other, int):
                self.behaviour.compared_at.add(other - self.offset)
            return np.bool_(comparison(int(self), other))
        self.behaviour.does_arithmetic |= self.is_gap or other.is_gap
        self.behaviour.compared_at.add(other.offset - self.offset)
        return np.bool_(comparison(int(self), int(other)))


def _comparing(comparison: Callable[[Any, Any], bool]) -> Callable[[_Watched, Any], np.bool_]:
    return lambda self, other: self.compare(comparison, other)


for _name in ("floordiv", "truediv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"):
    setattr(_Watched, f"__{_name}__", _Watched.illegal)
    setattr(_Watched, f"__r{_name}__", _Watched.illegal)
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    setattr(_Watched, f"__{_name}__", _comparing(getattr(operator, _name)))


def probe(function: Callable[..., int], arity: int, fixed: Mapping[int, int]) -> Behaviour:
    """`fixed` gives some arguments by their index; the others are positions."""
    free = [index for index in range(arity) if index not in fixed]
    behaviour = Behaviour()
    for samples, far_apart in _arrangements(len(free)):
        calls, results = [], []
        for sample in samples:
            call = dict(zip(free, sample, strict=True))
            watched = {index: _Watched.of(value, behaviour) for index, value in call.items()}
            try:
                results.append(int(function(*((watched | dict(fixed))[n] for n in range(arity)))))
                calls.append(call)
            except LengthgenError as error:
                if max(sample) < _ROUND_NUMBER:  # NumPy cannot take the others, which is no fault
                    behaviour.raises = error
        if len(set(results)) <= 1:
            behaviour.constants.update(results)
            continue
        for index in free:
            offsets = {result - call[index] for result, call in zip(results, calls, strict=True)}
            if len(offsets) == 1:
                if far_apart or not behaviour.passes_on:
                    behaviour.passes_on.setdefault(index, set()).update(offsets)
                break
        else:
            behaviour.does_arithmetic = True
    return behaviour


def _arrangements(positions: int) -> Iterator[tuple[list[Sequence[int]], bool]]:
    """Samples in each order, at very different distances; then samples side by side."""
    rng = Random(0)

    def spread(sample: int) -> list[int]:
        if sample == 0:
            return [_ROUND_NUMBER * (1 + n) for n in range(positions)]
        points = [int(10 ** rng.uniform(5, 8))]
        while len(points) < positions:
            points.append(points[-1] + int(10 ** rng.uniform(5, 8.5)))
        return points

    for order in islice(permutations(range(positions)), _MAX_ORDERS):
        yield [[points[rank] for rank in order] for points in map(spread, range(_SAMPLES))], True
    if positions <= 1:
        return
    for step in (-1, 0, 1):
        starts = (spread(sample)[0] for sample in range(_SAMPLES))
        yield [[start + step * n for n in range(positions)] for start in starts], False
