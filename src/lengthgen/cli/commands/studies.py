"""Commands that ask about a task."""

from pathlib import Path

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli import views
from lengthgen.cli.app import app
from lengthgen.cli.commands.sweeps import show_study
from lengthgen.cli.progress import showing_progress
from lengthgen.cli.terminal import show, show_json


@app.command(sort_key=1)
def study(
    *tasks: p.Tasks,
    regex: p.Regexes = None,
    alphabet: p.Alphabet = None,
    format: p.Format = None,
    read_at: p.ReadAt = None,
    inputs: p.Inputs = None,
    pe: p.Schemes = None,
    seeds: int = 3,
    recipe: p.Recipe = "fast",
    train_length: p.TrainLength = None,
    test_length: p.TestLength = None,
    steps: p.Steps = None,
    examples: p.Examples = None,
    threads: p.Threads = 1,
    workers: p.Workers = None,
    model: p.Model = None,
    training: p.Training = None,
    out: Path | None = None,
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
    with showing_progress() as on_progress:
        result = lengthgen.study(
            *tasks,
            regex=regex or (),
            alphabet=alphabet,
            format=format,
            read_at=read_at,
            inputs=inputs,
            pe=pe,
            seeds=seeds,
            recipe=recipe,
            train_length=train_length,
            test_length=test_length,
            steps=steps,
            examples=examples,
            threads=threads,
            workers=workers,
            model=model,
            training=training,
            out=out,
            on_progress=on_progress,
        )
    show_study(result, json=json)


@app.command(sort_key=2)
def predict(
    *tasks: p.Tasks,
    regex: p.Regexes = None,
    regex_file: p.RegexFile = None,
    alphabet: p.Alphabet = None,
    format: p.Format = None,
    read_at: p.ReadAt = None,
    pe: p.Schemes = None,
    train_length: p.TrainLength = None,
    test_length: p.TestLength = None,
    json: p.Json = False,
) -> None:
    """Say what theory predicts, with a program for yes and a witness for no."""
    from lengthgen.api.predict import predict_all

    verdicts = predict_all(
        tasks,
        regex or (),
        regex_file,
        alphabet=alphabet,
        format=format,
        read_at=read_at,
        pe=pe,
        train_length=train_length,
        test_length=test_length,
    )
    if json:
        show_json(verdicts)
    else:
        show("\n\n".join(map(views.verdict, verdicts)))


@app.command(sort_key=3)
def tasks(*, json: p.Json = False) -> None:
    """List the catalogue of tasks."""
    if json:
        show_json(lengthgen.tasks())
    else:
        show(views.catalogue(lengthgen.tasks()))


@app.command(sort_key=4)
def sample(
    task: p.Task = None,
    /,
    *,
    regex: p.Regex = None,
    alphabet: p.Alphabet = None,
    format: p.Format = None,
    read_at: p.ReadAt = None,
    inputs: p.Inputs = None,
    length: int = 12,
    min_length: int | None = None,
    count: int = 5,
    seed: int = 0,
    out: Path | None = None,
    json: p.Json = False,
) -> None:
    """Draw examples of a task.

    Parameters
    ----------
    length:
        Tokens in each prompt.
    min_length:
        Draw every length from this one up to `--length`.
    count:
        Examples to draw.
    seed:
        The same seed gives the same examples.
    out:
        A `.jsonl`, `.csv` or `.tsv` file to write them to, or `NAME.src` for that and `NAME.tgt`.
    """
    examples = lengthgen.sample(
        task,
        regex=regex,
        alphabet=alphabet,
        format=format,
        read_at=read_at,
        inputs=inputs,
        length=length,
        min_length=min_length,
        count=count,
        seed=seed,
        out=out,
    )
    if json:
        show_json(examples)
    elif out is not None:
        show(f"Wrote {len(examples):,} example{'s' * (len(examples) != 1)} to {out}.")
    else:
        show("\n".join(map(views.example, examples)))
