"""Named directions of the residual stream, and linear forms over them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from lengthgen.compiler.rounding import NOTHING, Growth


@dataclass(frozen=True, eq=False)
class Direction:
    index: int
    name: str
    stage: int
    """When it is complete: 0 for the embeddings, then 1 more for each attention and each MLP."""
    size: Growth
    error: Growth


class Linear:
    """There is no constant term: a circuit has a direction that is 1 at every token."""

    def __init__(self, weights: Mapping[Direction, float] | None = None) -> None:
        self.weights = {direction: w for direction, w in (weights or {}).items() if w}

    def __add__(self, other: "Linear") -> "Linear":
        return total([self, other])

    def __sub__(self, other: "Linear") -> "Linear":
        return total([self, -other])

    def __neg__(self) -> "Linear":
        return -1 * self

    def __rmul__(self, factor: float) -> "Linear":
        return Linear({direction: factor * w for direction, w in self.weights.items()})

    def __bool__(self) -> bool:
        return bool(self.weights)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Linear) and self.weights == other.weights

    def __hash__(self) -> int:
        return hash(frozenset(self.weights.items()))

    @cached_property
    def stage(self) -> int:
        return max((direction.stage for direction in self.weights), default=0)

    @cached_property
    def size(self) -> Growth:
        return sum((float(abs(w)) * each.size for each, w in self.weights.items()), NOTHING)

    @cached_property
    def inherited_error(self) -> Growth:
        return sum((float(abs(w)) * each.error for each, w in self.weights.items()), NOTHING)

    @property
    def roundings(self) -> int:
        """The most that a term meets: when it was computed, in its weight, and in the product."""
        return len(self.weights) + 2

    @property
    def own_error(self) -> Growth:
        return self.roundings * self.size


def total(forms: Iterable[Linear]) -> Linear:
    weights: dict[Direction, float] = {}
    for form in forms:
        for direction, weight in form.weights.items():
            weights[direction] = weights.get(direction, 0) + weight
    return Linear(weights)
