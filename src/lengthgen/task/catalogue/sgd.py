"""In-context gradient descent, after Hou et al. (2025)."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.catalogue import Entries
from lengthgen.task.claims import Claim, Open
from lengthgen.task.domain import Case, Domain, Numbers, OneByOne
from lengthgen.task.formats.trace import MUST_COPY, LinedTask
from lengthgen.task.patterns import patterned
from lengthgen.task.recipes import Changes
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
    tuning = LinedTask.tuning.changed(paper=Changes(lengths=(50, 80)))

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
        yield from sgd.turing_lines(points) if self.writes_every_line else [sgd.result(points)]

    def is_right_answer(self, found: Ints, right: Ints) -> bool:
        are_numbers = found.shape == right.shape and (found < len(sgd.NUMBERS)).all()
        return bool(are_numbers and (abs(found - right) <= _TOLERANCE).all())

    def claim(self, *, positions: bool) -> Claim:
        return (
            MUST_COPY
            if self.writes_every_line
            else Open("No program is known, and no proof against one.")
        )

    def domain(self, longest: int) -> Domain:
        return _Regressions(self)


class _Regressions(OneByOne):
    """A symbol is an example. All lie in the unit disc, and weights in it give all their labels."""

    def __init__(self, task: Sgd) -> None:
        super().__init__(*[len(sgd.NUMBERS)] * 3)
        self._task = task
        grid = np.indices(self.tracks[:2]).reshape(2, -1) - sgd.UNIT
        self._disc = grid[:, _rounds_from_the_disc(grid)]

    def case(self, word: Ints) -> Case | None:
        points, weights = self.split(word).T - sgd.UNIT, self._disc
        if not _rounds_from_the_disc(points.T[:2]).all():
            return None
        for point in points:
            weights = weights[:, _labels(point[:2] @ weights) == point[2]]
        if not weights.size:
            return None
        lines = self._task.worked(points.tolist())
        return Case.of(len(word), *self._task.encoded(lines, len(word)))

    def word_of(self, prompt: Numbers) -> Ints:
        return self.joined(np.reshape(prompt, (-1, 4))[:, 1:].T)

    def structured(self, size: int, count: int, rng: np.random.Generator) -> Ints:
        choices = self._disc.shape[1]
        inputs = self._disc[:, patterned(choices, size, count, rng)]
        weights = self._disc[:, rng.integers(choices, size=(count, 1))]
        labels = _labels((inputs * weights).sum(axis=0))
        return self.joined(np.stack([*inputs, labels]) + sgd.UNIT)


def _rounds_from_the_disc(points: Ints) -> Bools:
    """For points with their two coordinates on the first axis."""
    return np.asarray(np.hypot(*(abs(points) - 0.5).clip(min=0)) < sgd.UNIT)


def _labels(products: Ints) -> Ints:
    return ((products + sgd.UNIT // 2) // sgd.UNIT).clip(-sgd.UNIT, sgd.UNIT - 1)


ENTRIES: Entries = {"sgd": dict.fromkeys(Sgd.FORMATS, Sgd)}
