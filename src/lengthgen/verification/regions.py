"""Convex sets of count vectors that grow to take in new points, and can do so only a few times."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from lengthgen.verification import nodes as n
from lengthgen.verification import smt

Vector: TypeAlias = tuple[int, ...]
Templates: TypeAlias = Mapping[n.Terms, Sequence[int]]
"""Sums of weighted coordinates, each with the lower bounds worth stating for it, in order."""


def value_at(point: Vector, terms: n.Terms) -> int:
    return sum([weight * point[place] for place, weight in terms])


class Region:
    """All linear equations, and the best bounds of the templates, that the points so far keep."""

    def __init__(self, templates: Templates, point: Vector) -> None:
        self._bounds = {terms: list(bounds) for terms, bounds in templates.items()}
        self._unvaried = {terms: value_at(point, terms) for terms in templates}
        self._equations: list[Vector] = [
            (*(int(place == other) for other in range(len(point))), -value)
            for place, value in enumerate(point)
        ]
        self.include(point)

    def include(self, point: Vector) -> bool:
        """Says whether the region had to grow."""
        return self._loosen_bounds(point) | self._loosen_equations(point)

    def _loosen_bounds(self, point: Vector) -> bool:
        has_grown = False
        for terms, bounds in list(self._bounds.items()):
            value = value_at(point, terms)
            if self._unvaried.get(terms, value) != value:
                del self._unvaried[terms]
            while bounds and bounds[-1] > value:
                bounds.pop()
                has_grown = True
            if not bounds:
                del self._bounds[terms]
        return has_grown

    def _loosen_equations(self, point: Vector) -> bool:
        errors = [(sum(map(int.__mul__, each, (*point, 1))), each) for each in self._equations]
        self._equations = [equation for error, equation in errors if not error]
        broken = [pair for pair in errors if pair[0]]
        # One broken equation is spent on mending each of the others.
        for error, equation in broken[1:]:
            pairs = zip(equation, broken[0][1], strict=True)
            mended = [broken[0][0] * own - error * spent for own, spent in pairs]
            divisor = math.gcd(*mended)
            self._equations.append(tuple(each // divisor for each in mended))
        return bool(broken)

    def facts(self, counts: Sequence[str]) -> Iterator[str]:
        def weighted(terms: n.Terms) -> str:
            return smt.total(smt.times(weight, counts[place]) for place, weight in terms if weight)

        for *weights, constant in self._equations:
            yield smt.equal(weighted(tuple(enumerate(weights))), -constant)
        for terms, bounds in self._bounds.items():
            if terms not in self._unvaried:  # or else the equations imply it
                yield smt.at_most(bounds[-1], weighted(terms))
