"""In-context gradient descent, after Hou et al. (2025)."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from lengthgen.core.vocabulary import Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.claims import Claim, Open
from lengthgen.task.formats.trace import MUST_COPY, LinedTask
from lengthgen.turing import sgd

_TOLERANCE = 2
"""In hundredths."""


class Sgd(LinedTask):
    """The length is the number of examples. Inputs and true weights lie in the unit disc."""

    FORMATS: ClassVar = {
        "plain": "",
        "turing": " A line for each step copies the examples that are left.",
    }
    train_length = 6

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(
            spec,
            "The two weights of a linear regression, after one pass of gradient descent.",
            [*sgd.NUMBERS, sgd.EXAMPLE],
            [sgd.PREDICTION, sgd.GRADIENT, sgd.WEIGHTS] if spec.format == "turing" else [],
        )

    def _lines(self, length: int, rng: np.random.Generator) -> Iterator[Sequence[str]]:
        area, turn = rng.random((2, length + 1))
        disc = sgd.UNIT * np.sqrt(area) * np.exp(2j * np.pi * turn)
        weights, *inputs = ([sgd.clipped(round(z.real)), sgd.clipped(round(z.imag))] for z in disc)
        return self.worked([(*each, sgd.dot(weights, each)) for each in inputs])

    def _widest(self, length: int) -> Iterator[Sequence[str]]:
        return self.worked([(0, 0, 0)] * length)

    def worked(self, points: Sequence[sgd.Point]) -> Iterator[Sequence[str]]:
        yield sgd.prompt(points)
        yield from sgd.turing_lines(points) if self.newline else [sgd.result(points)]

    def is_right_answer(self, found: Ints, right: Ints) -> bool:
        are_numbers = found.shape == right.shape and (found < len(sgd.NUMBERS)).all()
        return bool(are_numbers and (abs(found - right) <= _TOLERANCE).all())

    def claim(self, *, positions: bool) -> Claim:
        return MUST_COPY if self.newline else Open("No program is known, and no proof against one.")
