"""Finds out what a function does with positions, by calling it on very large ones.

RASP-L may compare positions and step from them. A function that does only that gives, for
positions in a fixed order, either one fixed value or one of them plus a fixed offset.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, permutations
from random import Random

from lengthgen.core.errors import LengthgenError

_SAMPLES = 16
_MAX_ORDERS = 24


@dataclass
class Behaviour:
    constants: set[int] = field(default_factory=set)
    passes_on: dict[int, set[int]] = field(default_factory=dict)
    """For each argument that the result follows, the offsets that are added to it."""
    depends_on_order: bool = False
    does_arithmetic: bool = False
    raises: LengthgenError | None = None


def probe(function: Callable[..., int], arity: int, fixed: Mapping[int, int]) -> Behaviour:
    """`fixed` gives some arguments by their index; the others are positions."""
    free = [index for index in range(arity) if index not in fixed]
    behaviour = Behaviour()
    for samples, far_apart in _arrangements(len(free)):
        calls = [dict(fixed) | dict(zip(free, sample, strict=True)) for sample in samples]
        try:
            results = [int(function(*(call[n] for n in range(arity)))) for call in calls]
        except LengthgenError as error:
            behaviour.raises = error
            continue
        if len(set(results)) == 1:
            behaviour.constants.add(results[0])
            continue
        for index in free:
            offsets = {result - call[index] for result, call in zip(results, calls, strict=True)}
            if len(offsets) == 1:
                if far_apart or not behaviour.passes_on:
                    behaviour.passes_on.setdefault(index, set()).update(offsets)
                break
        else:
            behaviour.does_arithmetic = True
    behaviour.depends_on_order = len(behaviour.constants) + len(behaviour.passes_on) > 1
    return behaviour


def _arrangements(positions: int) -> Iterator[tuple[list[Sequence[int]], bool]]:
    """Samples in each order, at very different distances; then samples side by side."""
    rng = Random(0)

    def spread() -> list[int]:
        points = [int(10 ** rng.uniform(5, 8))]
        while len(points) < positions:
            points.append(points[-1] + int(10 ** rng.uniform(5, 8.5)))
        return points

    for order in islice(permutations(range(positions)), _MAX_ORDERS):
        yield (
            [[points[rank] for rank in order] for points in (spread() for _ in range(_SAMPLES))],
            True,
        )
    for step in (-1, 0, 1) if positions > 1 else ():
        starts = (spread()[0] for _ in range(_SAMPLES))
        yield [[start + step * n for n in range(positions)] for start in starts], False
