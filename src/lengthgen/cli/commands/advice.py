"""The command that looks for a better format."""

from pathlib import Path

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli import views
from lengthgen.cli.app import app
from lengthgen.cli.progress import showing_progress
from lengthgen.cli.terminal import show_result


@app.command(sort_key=2.5)
def advise(
    task: p.Task = None,
    /,
    *,
    regex: p.Regex = None,
    alphabet: p.Alphabet = None,
    format: p.Format = None,
    read_at: p.ReadAt = None,
    pe: p.Scheme = None,
    train_length: p.TrainLength = None,
    train: bool = False,
    seeds: int = 3,
    recipe: p.Recipe = "fast",
    steps: p.Steps = None,
    examples: p.Examples = None,
    threads: p.Threads = 1,
    workers: p.Workers = None,
    model: p.Model = None,
    training: p.Training = None,
    out: Path | None = None,
    json: p.Json = False,
) -> None:
    """Find a format or a position scheme with which a task should generalize.

    Parameters
    ----------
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
            alphabet=alphabet,
            format=format,
            read_at=read_at,
            pe=pe,
            train_length=train_length,
            train=train,
            seeds=seeds,
            recipe=recipe,
            steps=steps,
            examples=examples,
            threads=threads,
            workers=workers,
            model=model,
            training=training,
            out=out,
            on_progress=on_progress,
        )
    show_result(result, views.advice, json=json)
