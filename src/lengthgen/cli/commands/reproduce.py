"""`lengthgen reproduce`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.progress import showing_progress
from lengthgen.cli.terminal import show_result
from lengthgen.core.options import Place, Reproducible, Scale
from lengthgen.core.slurm_options import SlurmOptions


def reproduce(
    paper: Reproducible,
    /,
    *,
    scale: Scale = "cpu",
    only: str | None = None,
    seeds: int | None = None,
    seed: int | None = None,
    tasks: int | None = None,
    out: Path | None = None,
    on: Place = "local",
    slurm: Annotated[SlurmOptions | None, Parameter(group="Slurm")] = None,
    workers: int | None = None,
    dry_run: bool = False,
    detach: bool = False,
    overwrite: p.Overwrite = False,
    json: p.Json = False,
) -> None:
    """Run a paper's experiments, and set the results beside the published ones.

    Parameters
    ----------
    paper:
        Huang et al., Zhou et al. or Hou et al. `methods` runs the built-in methods on standard
        tasks, and `forecast` tests verdicts on fresh random ones.
    scale:
        Small models for a laptop, or the paper's own, which need GPUs.
    only:
        Some of the experiments that `--dry-run` lists, as in `main,induction`.
    seeds:
        How many; by default 5, or 3 for long runs, and 1 in a forecast.
    seed:
        The first of them. In a forecast, the seed from which the tasks are drawn.
    tasks:
        In a forecast, how many to draw for each experiment.
    out:
        The directory for the pages and the runs; by default `studies/PAPER-SCALE`.
    on:
        Where to train.
    workers:
        Runs at a time; by default as many as the cores and memory allow, or on Slurm 256.
    dry_run:
        Show the plan and its estimated cost, and train nothing.
    detach:
        Return once Slurm has the jobs.
    """
    with showing_progress() as on_progress:
        result = lengthgen.reproduce(
            paper,
            scale=scale,
            only=() if only is None else only,
            seeds=seeds,
            seed=seed,
            tasks=tasks,
            out=out,
            overwrite=overwrite,
            on=on,
            slurm=slurm,
            workers=workers,
            dry_run=dry_run,
            detach=detach,
            on_progress=on_progress,
        )
    show_result(result, json=json)
