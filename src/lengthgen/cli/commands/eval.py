"""`lengthgen eval`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.predictor_parameters import Asked, Model, ModelTask
from lengthgen.cli.progress import showing_progress
from lengthgen.cli.terminal import complain, show, show_result


def eval(
    model: Model,
    /,
    *,
    task: ModelTask = None,
    regex: p.Regex = None,
    posed: p.Posed = p.NOT_GIVEN,
    data: p.Data = p.NOT_GIVEN,
    asked: Asked = p.NOT_GIVEN,
    lengths: str | None = None,
    test_length: int | None = None,
    examples: int | None = None,
    seed: int | None = None,
    out: Path | None = None,
    overwrite: p.Overwrite = False,
    json: p.Json = False,
) -> None:
    """Score a model, ours or somebody else's, on bins of lengths.

    Parameters
    ----------
    lengths:
        Bins, as in `1-50,51-100`; by default those of the training run, or of a study.
    test_length:
        The end of the last bin; by default that of the training run, or of a study.
    examples:
        Test examples in each bin of lengths.
    seed:
        For a model not trained here, picks the examples; by default 0.
    out:
        A directory for `report.html` and `results.csv`.
    """
    # What a user's function prints must not get into the results.
    with showing_progress() as on_progress, redirect_stdout(sys.stderr):
        scores = lengthgen.eval(
            model,
            task=task,
            regex=regex,
            **posed,
            **data,
            **asked,
            lengths=lengths,
            test_length=test_length,
            examples=examples,
            seed=seed,
            out=out,
            overwrite=overwrite,
            on_progress=on_progress,
        )
    show_result(scores, json=json)
    if out is not None:
        (complain if json else show)(f"Report: {out / 'report.html'}")
