"""The positional-function fits of a reproduction. Each is kept, so that none is made twice."""

import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from lengthgen.core.outputs import make_directory
from lengthgen.experiments.papers.position_functions import FUNCTIONS, POSITIONS, WINDOWS
from lengthgen.experiments.papers.presets import AtScale, PlannedExperiment
from lengthgen.results.progress import ProgressCallback, RunProgress
from lengthgen.results.record import Record
from lengthgen.results.reproductions import Case, medians_over_seeds
from lengthgen.results.storage import StoredFormat
from lengthgen.training.cost import Cost, cost_of_steps

_SHARE_OF_A_LAYER = 0.3
"""A step takes this many of the calls that a transformer's layer does."""


class _Errors(Record):
    by_window: tuple[float, ...]
    seconds: float


_ERRORS = StoredFormat("errors.json", _Errors, version=1, sealed_from=1)


class Fit(NamedTuple):
    function: str
    width: int
    steps: int
    seed: int

    def directory(self, out: Path) -> Path:
        number = list(FUNCTIONS).index(self.function)
        return out / "fits" / f"function{number}-width{self.width}-{self.steps}-seed{self.seed}"

    def is_finished(self, out: Path) -> bool:
        return _ERRORS.exists_in(self.directory(out))

    def seconds(self, out: Path) -> float:
        return _ERRORS.read(self.directory(out)).seconds

    @property
    def cost(self) -> Cost:
        forward = 2 * POSITIONS * self.width * (2 * self.width + POSITIONS)
        return cost_of_steps(self.steps, forward, _SHARE_OF_A_LAYER)


def planned_fits(scale: AtScale, seeds: range) -> list[Fit]:
    return [
        Fit(function, size.width, size.steps, seed)
        for function in FUNCTIONS
        for size in scale.fits
        for seed in seeds
    ]


def train_fit(planned: Fit, out: Path, on_progress: ProgressCallback | None) -> None:
    if not planned.is_finished(out):
        from lengthgen.experiments.papers.position_fits import fit  # loads torch

        started = time.monotonic()
        errors = _Errors(by_window=fit(*planned), seconds=round(time.monotonic() - started, 2))
        make_directory(planned.directory(out))
        _ERRORS.write(planned.directory(out), errors)
    if on_progress:
        name = f"{planned.function}, width {planned.width}"
        on_progress(RunProgress(name, "learned", planned.seed, planned.steps, planned.steps, True))


def cases_of_fits(experiment: PlannedExperiment, fits: list[Fit], out: Path) -> Iterator[Case]:
    for (function, width, steps), group in groupby(fits, lambda each: each[:3]):
        seeds, line = list(group), f"width {width}"
        by_seed = tuple(_ERRORS.read(each.directory(out)).by_window for each in seeds)
        yield Case(
            panel=function,
            line=line,
            setup=f"{steps:,} steps",
            seeds=tuple(each.seed for each in seeds),
            by_seed=by_seed,
            medians=medians_over_seeds(by_seed),
            published=experiment.published_for(function, line, len(WINDOWS)),
            train_length=WINDOWS[0],
            test_length=WINDOWS[-1],
        )
