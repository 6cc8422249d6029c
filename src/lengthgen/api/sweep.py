"""Training a grid of settings, here or on a cluster."""

import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, cast, get_args

from lengthgen.api.report import report_on
from lengthgen.core.errors import LengthgenError, located, require_choice
from lengthgen.core.files import make_directory
from lengthgen.core.model_options import ModelOptions, TrainingOptions
from lengthgen.core.options import Place
from lengthgen.core.wording import shorten
from lengthgen.experiments import slurm
from lengthgen.experiments.differences import differing_settings
from lengthgen.experiments.execute import (
    Run,
    failure_of,
    prepare_all,
    require_workers,
    train_here,
    workers_to_fill_cores,
)
from lengthgen.experiments.grid import Cell, Grid, Slurm, read_grid
from lengthgen.results.progress import ProgressCallback
from lengthgen.results.records import Study
from lengthgen.results.run_directory import RESULT, locked
from lengthgen.results.sweeps import PlannedRun, Sweep
from lengthgen.task import catalogue
from lengthgen.task.resolve import resolve
from lengthgen.training.settings import Choices, plan_run

_JOBS_AT_ONCE = 256


def sweep(
    grid: str | os.PathLike[str] | Mapping[str, Any],
    *,
    out: str | os.PathLike[str] | None = None,
    on: Place = "local",
    workers: int | None = None,
    dry_run: bool = False,
    detach: bool = False,
    on_progress: ProgressCallback | None = None,
) -> Sweep:
    """Train every combination of the settings in a TOML file, or in a dictionary like one.

    Finished runs are kept, and unfinished ones resume. `dry_run` only plans. `detach` returns once
    Slurm has the jobs.

    >>> import lengthgen
    >>> grid = {"task": "parity", "pe": ["none", "rope"], "model": {"layers": [1, 2]}, "seeds": 5}
    >>> len(lengthgen.sweep(grid, dry_run=True).runs)
    20
    """
    require_place(on, workers, detach)
    parsed = read_grid(grid)
    directory = Path("studies", parsed.name) if out is None else Path(out)
    runs = plan_grid(parsed)

    def result(study: Study | None, submitted: bool = False) -> Sweep:
        unfinished: Literal["waiting", "submitted"] = "submitted" if submitted else "waiting"
        planned = (
            PlannedRun(
                directory=str(run.directory(directory)),
                task=run.task.name,
                pe=run.settings.pe,
                seed=run.settings.seed,
                steps=run.settings.training.steps,
                settings=run.differences,
                state="finished" if RESULT.exists_in(run.directory(directory)) else unfinished,
            )
            for run in runs
        )
        return Sweep(directory=str(directory), runs=tuple(planned), study=study)

    if dry_run:
        return result(None)
    command = "" if isinstance(grid, Mapping) else shlex.join(["lengthgen", "sweep", str(grid)])
    job = parsed.slurm if on == "slurm" else None
    study, failures = train_and_report(runs, directory, command, job, workers, detach, on_progress)
    if study and failures:
        raise failure_of(failures, len(runs), f"The report has the others: {study.report}")
    return result(study, submitted=detach)


def train_and_report(
    runs: Sequence[Run],
    directory: Path,
    command: str,
    job: Slurm | None,
    workers: int | None,
    detach: bool,
    on_progress: ProgressCallback | None,
) -> tuple[Study | None, dict[Path, str]]:
    """The findings, unless detached, and why any run failed. Without a `job`, runs train here."""
    if job:
        slurm.require_slurm(directory)
    make_directory(directory)
    with locked(directory):
        unfinished = prepare_all(runs, directory, on_progress)
        if job is None:
            failures = train_here(unfinished, workers or workers_to_fill_cores(runs), on_progress)
        else:
            jobs = slurm.submit(unfinished, directory, job, workers or _JOBS_AT_ONCE)
            if detach:
                return None, {}
            failures = slurm.wait_for(jobs, unfinished, directory, on_progress)

    if len(failures) == len(runs):
        raise failure_of(failures, len(runs))
    tasks = {run.settings.task: run.task for run in runs}
    paths = [run.directory(directory) for run in runs]
    try:
        return report_on(directory, paths, tasks, command), failures
    except LengthgenError as error:  # the disk may be full, which the failures explain better
        raise (failure_of(failures, len(runs)) if failures else error) from None


def require_place(on: Place, workers: int | None, detach: bool) -> None:
    require_choice("place to run", on, get_args(Place))
    require_workers(workers)
    if detach and on != "slurm":
        raise LengthgenError("`--detach` leaves jobs on a cluster", "add `--on slurm`")


def plan_grid(grid: Grid) -> list[Run]:
    """All runs are checked before any starts."""
    task_for = cache(resolve)
    runs = []
    for cell, seeds in grid.cells:
        with located(_named(cell)):
            task = task_for(
                _beside(grid.folder, cell.task),
                **cell.model_dump(include={"regex", "alphabet", "format", "read_at", "inputs"}),
            )
            first = plan_run(task, cell.pe or task.usual_pe, seeds[0], _choices(cell))
            if first.test_length == first.train_length:
                raise LengthgenError("a sweep needs a test length above the training length")
        runs += [Run(task, first.model_copy(update={"seed": seed})) for seed in seeds]
    return told_apart(runs)


def told_apart(planned: Iterable[Run]) -> list[Run]:
    """Each run once, with what tells it from the rest."""
    runs = list({run.name: run for run in planned}.values())
    differences = differing_settings([(run.task.name, run.settings) for run in runs])
    return [replace(run, differences=own) for run, own in zip(runs, differences, strict=True)]


def _beside(folder: Path, task: str | None) -> str | None:
    if task is None or task.partition(":")[0] in catalogue.NAMES or "." not in task:
        return task
    return str(folder / task)


def _choices(cell: Cell) -> Choices:
    return Choices(
        **cell.model_dump(include={"recipe", "train_length", "test_length", "steps", "examples"}),
        threads=cell.threads,
        model=cast(ModelOptions, cell.model),
        training=cast(TrainingOptions, cell.training),
    )


def _named(cell: Cell) -> str:
    given = cell.model_dump(exclude_defaults=True)
    return "with " + shorten(", ".join(f"{key} = {value}" for key, value in given.items()), 200)
