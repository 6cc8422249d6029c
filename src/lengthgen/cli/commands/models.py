"""Commands that train and score one model."""

from pathlib import Path

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli import views
from lengthgen.cli.app import app
from lengthgen.cli.progress import showing_progress
from lengthgen.cli.terminal import complain, show, show_json


@app.command(sort_key=7)
def train(
    task: p.Task = None,
    /,
    *,
    regex: p.Regex = None,
    alphabet: p.Alphabet = None,
    format: p.Format = None,
    read_at: p.ReadAt = None,
    inputs: p.Inputs = None,
    pe: p.Scheme = None,
    recipe: p.Recipe = "fast",
    train_length: p.TrainLength = None,
    test_length: p.TestLength = None,
    steps: p.Steps = None,
    seed: int = 0,
    examples: p.Examples = None,
    threads: p.Threads = 1,
    model: p.Model = None,
    training: p.Training = None,
    out: Path | None = None,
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
    with showing_progress() as on_progress:
        trained = lengthgen.train(
            task,
            regex=regex,
            alphabet=alphabet,
            format=format,
            read_at=read_at,
            inputs=inputs,
            pe=pe,
            recipe=recipe,
            train_length=train_length,
            test_length=test_length,
            steps=steps,
            seed=seed,
            examples=examples,
            threads=threads,
            model=model,
            training=training,
            out=out,
            on_progress=on_progress,
        )
    if json:
        show_json(trained.scores)
        complain(f"Model: {trained.directory}")
    else:
        show(views.trained(trained))


@app.command(sort_key=8)
def eval(
    model_dir: Path,
    /,
    *,
    lengths: str | None = None,
    examples: p.Examples = None,
    inputs: p.Inputs = None,
    task: p.ModelTask = None,
    precision: p.Bits = None,
    json: p.Json = False,
) -> None:
    """Score a trained or compiled model on bins of lengths.

    Parameters
    ----------
    model_dir:
        A directory made by `train` or `compile`, or one of a study's runs.
    lengths:
        Bins, as in `1-50,51-100`; by default those of the training run.
    """
    scores = lengthgen.eval(
        model_dir, lengths=lengths, examples=examples, inputs=inputs, task=task, precision=precision
    )
    if json:
        show_json(scores)
    else:
        show(views.scores(scores))
