"""`lengthgen study`."""

from pathlib import Path

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.progress import showing_progress
from lengthgen.cli.terminal import complain, show_result


def study(
    *tasks: p.Tasks,
    regex: p.Regexes = None,
    pe: p.Schemes = None,
    arch: p.Archs = None,
    seeds: int = 3,
    workers: p.Workers = None,
    out: Path | None = None,
    posed: p.Posed = p.NOT_GIVEN,
    data: p.Data = p.NOT_GIVEN,
    trained: p.Trained = p.NOT_GIVEN,
    tensorboard: p.TensorBoard = None,
    overwrite: p.Overwrite = False,
    json: p.Json = False,
) -> None:
    """Predict, train and report. The same command resumes an interrupted study.

    Parameters
    ----------
    seeds:
        Models to train for each task and position scheme.
    out:
        The directory for the report and the runs; by default a new one under `studies`.
    """
    with showing_progress(tensorboard=tensorboard) as on_progress:
        result = lengthgen.study(
            *tasks,
            regex=regex or (),
            **posed,
            **data,
            **trained,
            pe=pe,
            arch=arch,
            seeds=seeds,
            workers=workers,
            out=out,
            overwrite=overwrite,
            on_progress=on_progress,
        )
    show_study(result, json=json)


def show_study(study: "lengthgen.Study", *, json: bool) -> None:
    from lengthgen.results.views import studies, text  # `--help` does without pydantic

    show_result(study.scores if json else study, json=json)
    if json:
        complain(text.render([studies.closing(study)]))
