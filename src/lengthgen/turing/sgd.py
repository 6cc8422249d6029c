"""One pass of gradient descent on a linear regression in two dimensions, the last example first.

Numbers are hundredths from -100 to 99, written `a0` to `a199`. The rate is 0.5 on the squared
error, and every quantity is rounded, halves upwards, before it is used.

>>> for line in turing_lines([(-28, 96, 45), (80, 60, 40)]):
...     print(*line)
d a72 a196 a145 d a180 a160 a140 yp a100 g a68 a76 cur a132 a124
d a72 a196 a145 yp a114 g a109 a70 cur a123 a154
a123 a154
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

UNIT = 100
NUMBERS = tuple(f"a{number}" for number in range(2 * UNIT))
EXAMPLE, PREDICTION, GRADIENT, WEIGHTS = "d", "yp", "g", "cur"

Point: TypeAlias = Sequence[int]
"""Two inputs and their label."""


class _Step(NamedTuple):
    prediction: int
    gradient: list[int]
    weights: list[int]


def clipped(number: int) -> int:
    return max(-UNIT, min(UNIT - 1, number))


def dot(first: Sequence[int], second: Sequence[int]) -> int:
    """The dot product of two vectors of hundredths, in hundredths."""
    return clipped((sum(a * b for a, b in zip(first, second, strict=True)) + UNIT // 2) // UNIT)


def prompt(points: Sequence[Point]) -> list[str]:
    return [token for point in points for token in (EXAMPLE, *_spelt(point))]


def result(points: Sequence[Point]) -> list[str]:
    *_, last = _steps(points)
    return _spelt(last.weights)


def turing_lines(points: Sequence[Point]) -> Iterator[list[str]]:
    """For each example, those that are left and the step on the last of them; then the weights."""
    examples = prompt(points)
    for left, step in zip(range(len(points), 0, -1), _steps(points), strict=True):
        yield [
            *examples[: 4 * left],
            *(PREDICTION, *_spelt([step.prediction])),
            *(GRADIENT, *_spelt(step.gradient)),
            *(WEIGHTS, *_spelt(step.weights)),
        ]
    yield result(points)


def _steps(points: Sequence[Point]) -> Iterator[_Step]:
    weights = [0, 0]
    for *inputs, label in reversed(points):
        prediction = dot(weights, inputs)
        gradient = [dot([prediction - label], [each]) for each in inputs]
        weights = [clipped(old - change) for old, change in zip(weights, gradient, strict=True)]
        yield _Step(prediction, gradient, weights)


def _spelt(numbers: Sequence[int]) -> list[str]:
    return [NUMBERS[number + UNIT] for number in numbers]
