"""`lengthgen eval`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli import views
from lengthgen.cli.progress import showing_progress
from lengthgen.cli.terminal import complain, show, show_json


def eval(
    model_dir: Annotated[str, Parameter(name="MODEL")],
    /,
    *,
    task: str | None = None,
    regex: p.Regex = None,
    posed: p.Posed = p.NOT_GIVEN,
    lengths: str | None = None,
    train_length: int | None = None,
    test_length: int | None = None,
    examples: int | None = None,
    shots: int | None = None,
    seed: int | None = None,
    precision: p.Bits = None,
    out: Path | None = None,
    overwrite: p.Overwrite = False,
    json: p.Json = False,
) -> None:
    """Score a model, ours or somebody else's, on bins of lengths.

    Parameters
    ----------
    model_dir:
        A directory made by `train`, `compile` or `study`; a Hugging Face causal language model, by
        name or folder; or `file.py:function`, from tokens to tokens.
    task:
        The task to score it on. A trained model needs this only if its task is in Python.
    lengths:
        Bins, as in `1-50,51-100`; by default those of the training run, or of a study.
    train_length:
        For somebody else's model, the end of the first bin and the longest solved example.
    test_length:
        For somebody else's model, the end of the last bin; by default 3 times the above.
    examples:
        Test examples in each bin of lengths.
    shots:
        Solved examples before each input to a language model; by default 4.
    seed:
        For somebody else's model, picks the examples; by default 0.
    out:
        A directory for `report.html` and `results.csv`.
    """
    # What a user's function prints must not get into the results.
    with showing_progress() as on_progress, redirect_stdout(sys.stderr):
        scores = lengthgen.eval(
            model_dir,
            task=task,
            regex=regex,
            **posed,
            lengths=lengths,
            train_length=train_length,
            test_length=test_length,
            examples=examples,
            shots=shots,
            seed=seed,
            precision=precision,
            out=out,
            overwrite=overwrite,
            on_progress=on_progress,
        )
    if json:
        show_json(scores)
    else:
        show(views.scores(scores))
    if out is not None:
        (complain if json else show)(f"Report: {out / 'report.html'}")
