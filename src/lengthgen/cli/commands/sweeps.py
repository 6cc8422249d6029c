"""Commands for many runs at once."""

from pathlib import Path

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli import views
from lengthgen.cli.app import app
from lengthgen.cli.progress import showing_progress
from lengthgen.cli.terminal import complain, show, show_json
from lengthgen.core.options import Place


@app.command(sort_key=8.1)
def sweep(
    grid: Path,
    /,
    *,
    out: Path | None = None,
    on: Place = "local",
    workers: int | None = None,
    dry_run: bool = False,
    detach: bool = False,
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
        Runs at a time; by default enough to fill the cores, or 256 of each job array.
    dry_run:
        List the runs, and train nothing.
    detach:
        Return once Slurm has the jobs.
    """
    with showing_progress() as on_progress:
        result = lengthgen.sweep(
            grid,
            out=out,
            on=on,
            workers=workers,
            dry_run=dry_run,
            detach=detach,
            on_progress=on_progress,
        )
    if result.study:
        show_study(result.study, json=json)
    elif json:
        show_json(result.runs)
    else:
        show(views.plan(result))


@app.command(sort_key=8.2)
def report(directory: Path, /, *tasks: str, json: p.Json = False) -> None:
    """Write the report on a sweep's or a study's runs again, with whichever have finished.

    Parameters
    ----------
    directory:
        The `--out` of the sweep or the study.
    tasks:
        Any of its tasks that are in Python, as `file.py:name`, so that they get a verdict.
    """
    show_study(lengthgen.report(directory, *tasks), json=json)


def show_study(study: "lengthgen.Study", *, json: bool) -> None:
    if json:
        show_json(study.scores)
        complain(views.closing(study))
    else:
        show(views.study(study))
