"""`lengthgen advise`."""

from pathlib import Path

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.progress import showing_progress
from lengthgen.cli.terminal import show_result


def advise(
    task: p.Task = None,
    /,
    *,
    regex: p.Regex = None,
    pe: p.Scheme = None,
    arch: str = "transformer",
    train: bool = False,
    seeds: int = 3,
    workers: p.Workers = None,
    out: Path | None = None,
    posed: p.Posed = p.NOT_GIVEN,
    data: p.Data = p.NOT_GIVEN,
    trained: p.Trained = p.NOT_GIVEN,
    overwrite: p.Overwrite = False,
    json: p.Json = False,
) -> None:
    """Find a format, position scheme or architecture with which a task should generalize.

    Parameters
    ----------
    arch:
        The architecture that you would use.
    train:
        Train the best rewrite beside the task as given, and compare their final answers at twice
        the training length.
    seeds:
        Models to train for each of the two.
    out:
        The directory for their two studies; by default they go under `studies`.
    """
    with showing_progress() as on_progress:
        result = lengthgen.advise(
            task,
            regex=regex,
            **posed,
            **data,
            **trained,
            pe=pe,
            arch=arch,
            train=train,
            seeds=seeds,
            workers=workers,
            out=out,
            overwrite=overwrite,
            on_progress=on_progress,
        )
    show_result(result, json=json)
