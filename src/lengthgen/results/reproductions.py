"""What `reproduce` returns and stores: each experiment's results beside the published ones."""

from collections.abc import Sequence
from math import inf
from statistics import median
from typing import Literal, TypeAlias

from lengthgen.core.options import Paper, Scale
from lengthgen.results.record import Record
from lengthgen.results.records import Outcome, Prediction
from lengthgen.results.storage import StoredFormat

Measure: TypeAlias = Literal["bins", "ends", "longest", "steps", "error"]
"""Exact match in each bin of lengths; in the first and the last; on the training lengths and at
exactly the test length; steps until perfect; or the error of a fitted positional function."""
Values: TypeAlias = tuple[float | None, ...]
"""One for each column of an experiment."""


class Case(Record):
    """One row of an experiment's table, with a value for each of its columns and seeds."""

    panel: str
    """What is learned. The cases of one panel are drawn together."""
    line: str
    """What tells it from the other cases of its panel."""
    setup: str
    seeds: tuple[int, ...]
    by_seed: tuple[Values, ...]
    """A number of steps is None where the model was not yet perfect when its steps ran out."""
    medians: Values
    published: Values
    train_length: int
    test_length: int
    task: str | None = None
    pe: str | None = None
    prediction: Prediction | None = None
    outcome: Outcome | None = None
    agrees: bool | None = None
    """Whether the outcome is as predicted, where both settle the question."""
    program_lines: int | None = None
    curve: tuple[tuple[float, float], ...] = ()
    """Lengths, each with the median exact match around it."""

    @property
    def fitted(self) -> bool:
        return self.outcome not in (None, "did not fit")


def medians_over_seeds(by_seed: Sequence[Values]) -> Values:
    """A missing number of steps counts as greater than any other."""
    columns = zip(*by_seed, strict=True)
    middles = (median(inf if each is None else each for each in column) for column in columns)
    return tuple(None if each == inf else each for each in middles)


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
