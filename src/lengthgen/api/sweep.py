"""Training a grid of settings, here or on a cluster."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from lengthgen.api.arguments import command
from lengthgen.core.options import Place
from lengthgen.experiments.execute import Executor, execute, is_on_slurm
from lengthgen.experiments.grid import plan_grid, read_grid
from lengthgen.experiments.summary import report_outputs
from lengthgen.results.progress import ProgressCallback
from lengthgen.results.records import Study
from lengthgen.results.run_directory import RESULT
from lengthgen.results.sweeps import PlannedRun, Sweep


@command
def sweep(
    grid: str | os.PathLike[str] | Mapping[str, Any],
    *,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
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
    parsed = read_grid(grid)
    executor = Executor(workers, parsed.slurm if is_on_slurm(on) else None, detach, on_progress)
    directory = Path("studies", parsed.name) if out is None else Path(out)
    planned_grid = plan_grid(parsed)
    runs = planned_grid.runs

    def result(study: Study | None, submitted: bool = False) -> Sweep:
        unfinished: Literal["waiting", "submitted"] = "submitted" if submitted else "waiting"
        planned = (
            PlannedRun(
                directory=str(run.directory(directory)),
                task=run.task.name,
                pe=run.settings.pe,
                arch=run.settings.arch,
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
    repeat = "" if isinstance(grid, Mapping) else shlex.join(["lengthgen", "sweep", str(grid)])
    execution = execute(planned_grid, report_outputs(directory, overwrite), repeat, executor)
    execution.require_success()
    return result(execution.study, submitted=detach)
