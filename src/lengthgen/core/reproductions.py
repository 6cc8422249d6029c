"""What `reproduce` returns and stores: each experiment's results beside the published ones."""

from statistics import median
from typing import Literal, TypeAlias

from lengthgen.core.options import Paper, Scale
from lengthgen.core.records import FAILS_AT_MOST, Outcome, Prediction
from lengthgen.core.settings import Record
from lengthgen.core.storage import StoredFormat

Measure: TypeAlias = Literal["bins", "longest", "steps", "error"]
"""Exact match in each bin of lengths; on the training lengths and at exactly the test length;
steps until perfect on the training lengths; or the error of a fitted positional function."""


class Case(Record):
    """One row of an experiment's table, with a value for each of its columns and seeds."""

    panel: str
    """What is learned. The cases of one panel are drawn together."""
    line: str
    """What tells it from the other cases of its panel."""
    setup: str
    seeds: tuple[int, ...]
    by_seed: tuple[tuple[float | None, ...], ...]
    """A number of steps is None where the model was not yet perfect when its steps ran out."""
    published: tuple[float | None, ...]
    train_length: int
    test_length: int
    task: str | None = None
    pe: str | None = None
    prediction: Prediction | None = None
    outcome: Outcome | None = None
    program_lines: int | None = None
    curve: tuple[tuple[float, float], ...] = ()
    """Lengths, each with the median exact match around it."""

    @property
    def medians(self) -> tuple[float | None, ...]:
        return tuple(map(_median, zip(*self.by_seed, strict=True)))

    @property
    def fitted(self) -> bool:
        return self.outcome not in (None, "did not fit")

    @property
    def agrees(self) -> bool | None:
        """Whether the last column is on the predicted side of 75%, given a fit and a verdict."""
        last = self.medians[-1]
        if not self.fitted or last is None or self.prediction not in ("generalizes", "fails"):
            return None
        return (last > FAILS_AT_MOST) == (self.prediction == "generalizes")


def _median(values: tuple[float | None, ...]) -> float | None:
    middle = median(float("inf") if each is None else each for each in values)
    return None if middle == float("inf") else middle


class Experiment(Record):
    name: str
    title: str
    measure: Measure
    columns: tuple[str, ...]
    published: str
    """What the paper found, and where its figures are from."""
    differences: str
    """How this scale departs from the paper."""
    runs: int
    unfinished: int
    petaflop: float
    """Estimated, for all of its runs. Experiments can share runs."""
    core_hours: float
    """Estimated, on one core of a recent CPU."""
    summary: str = ""
    cases: tuple[Case, ...] = ()


class Reproduction(Record):
    """The plan for a paper and, once its runs have finished, their results."""

    paper: Paper
    scale: Scale
    citation: str
    directory: str
    runs: int
    unfinished: int
    petaflop: float
    core_hours: float
    experiments: tuple[Experiment, ...]
    report: str | None = None
    measured_hours: float | None = None
    """The time on the clock that the runs spent training, added up."""


REPRODUCTION = StoredFormat("reproduction.json", Reproduction, version=1)
