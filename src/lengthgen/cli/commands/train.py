"""`lengthgen train`."""

from pathlib import Path

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.progress import showing_progress
from lengthgen.cli.terminal import complain, show_json, show_result


def train(
    task: p.Task = None,
    /,
    *,
    regex: p.Regex = None,
    pe: p.Scheme = None,
    arch: p.Arch = None,
    seed: int = 0,
    out: Path | None = None,
    posed: p.Posed = p.NOT_GIVEN,
    data: p.Data = p.NOT_GIVEN,
    trained: p.Trained = p.NOT_GIVEN,
    tensorboard: p.TensorBoard = None,
    overwrite: p.Overwrite = False,
    json: p.Json = False,
) -> None:
    """Train one model. The same command resumes an interrupted run.

    Parameters
    ----------
    seed:
        The same seed gives the same numbers.
    out:
        The model's directory; by default a new one under `models`.
    """
    with showing_progress(tensorboard=tensorboard) as on_progress:
        result = lengthgen.train(
            task,
            regex=regex,
            **posed,
            **data,
            **trained,
            pe=pe,
            arch=arch,
            seed=seed,
            out=out,
            overwrite=overwrite,
            on_progress=on_progress,
        )
    if json:
        show_json(result.scores)
        complain(f"Model: {result.directory}")
    else:
        show_result(result, json=False)
