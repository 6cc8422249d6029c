"""`lengthgen sweep`."""

from pathlib import Path

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.commands.study import show_study
from lengthgen.cli.progress import showing_progress
from lengthgen.cli.terminal import show_result
from lengthgen.core.options import Place


def sweep(
    grid: Path,
    /,
    *,
    out: Path | None = None,
    on: Place = "local",
    workers: int | None = None,
    dry_run: bool = False,
    detach: bool = False,
    tensorboard: p.TensorBoard = None,
    overwrite: p.Overwrite = False,
    json: p.Json = False,
) -> None:
    """Train every combination of settings, and report. The same command resumes it.

    Parameters
    ----------
    grid:
        A TOML file of settings, each with one value or a list.
    out:
        The directory for the report and the runs; by default `studies/` and the file's name.
    on:
        Where to train.
    workers:
        Runs at a time; by default as many as the cores and memory allow, or on Slurm 256.
    dry_run:
        List the runs, and train nothing.
    detach:
        Return once Slurm has the jobs.
    """
    with showing_progress(tensorboard=tensorboard) as on_progress:
        result = lengthgen.sweep(
            grid,
            out=out,
            overwrite=overwrite,
            on=on,
            workers=workers,
            dry_run=dry_run,
            detach=detach,
            on_progress=on_progress,
        )
    if result.study:
        show_study(result.study, json=json)
    else:
        show_result(result.runs if json else result, json=json)
