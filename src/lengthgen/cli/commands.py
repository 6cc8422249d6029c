"""Each command calls the Python function of its name, and shows what comes back."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli import views
from lengthgen.cli.progress import showing_progress
from lengthgen.cli.terminal import complain, show, show_json
from lengthgen.core.errors import LengthgenError

app = App(
    name="lengthgen",
    help="Will a transformer trained on short inputs get long inputs right?",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)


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
    if json:
        show_json(result.scores)
        complain(f"Report: {result.report}")
    else:
        show(views.study(result))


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
    from lengthgen.workflows.predict import predict_all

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
    count: int = 5,
    seed: int = 0,
    json: p.Json = False,
) -> None:
    """Draw examples of a task.

    Parameters
    ----------
    length:
        Tokens in each prompt.
    count:
        Examples to draw.
    seed:
        The same seed gives the same examples.
    """
    examples = lengthgen.sample(
        task,
        regex=regex,
        alphabet=alphabet,
        format=format,
        read_at=read_at,
        inputs=inputs,
        length=length,
        count=count,
        seed=seed,
    )
    if json:
        show_json(examples)
    else:
        show("\n".join(map(views.example, examples)))


@app.command(sort_key=5)
def run(
    program: Path,
    /,
    *word: Annotated[str, Parameter(allow_leading_hyphen=True)],
    words_file: Annotated[Path | None, Parameter(name="--words")] = None,
    trace: bool = False,
    output: p.Output = None,
    generate: int | None = None,
    stop: str | None = None,
    task: p.ModelTask = None,
    json: p.Json = False,
) -> None:
    """Run a program or a trained model on words.

    Parameters
    ----------
    program:
        A `.crasp` or `.cr` file, `file.py:function`, or a model directory.
    word:
        Tokens separated by spaces, which are optional if each is one character. `ε` is empty.
    words_file:
        A file with one word a line.
    trace:
        Show every rule at every position.
    generate:
        Continue each word by up to this many tokens.
    stop:
        End generation at this token.
    """
    results = lengthgen.run(
        program,
        word,
        words_file=words_file,
        trace=trace,
        output=output,
        generate=generate,
        stop=stop,
        task=task,
    )
    if not word and words_file is None:
        raise LengthgenError("there is no word to run on", "add some, or `--words FILE`")
    if json:
        show_json(results, exclude_none=True)
    elif results:
        show(("\n\n" if trace else "\n").join(map(views.word_result, results)))


@app.command(sort_key=6)
def check(
    program: p.Program,
    /,
    *,
    output: p.Output = None,
    tokens: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    values: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    json: p.Json = False,
) -> int:
    """Check that a program keeps its language's rules, and give its size and depth.

    Parameters
    ----------
    tokens:
        For RASP-L, the range of the input; by default `0..15`.
    values:
        For RASP-L, the range that values must keep to, as in `-128..127`.
    """
    result = lengthgen.check(program, output=output, tokens=tokens, values=values)
    for problem in result.problems:
        complain(problem.text if problem.severity == "error" else f"warning: {problem.text}")
    if json:
        show_json([result])
    elif result.kind:
        show(views.program_check(str(program), result))
    return 0 if result.kind else 2  # measured, even if it breaks a rule of RASP-L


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
    json: p.Json = False,
) -> None:
    """Score a trained model on bins of lengths.

    Parameters
    ----------
    model_dir:
        A directory made by `train`, or one of a study's runs.
    lengths:
        Bins, as in `1-50,51-100`; by default those of the training run.
    """
    scores = lengthgen.eval(model_dir, lengths=lengths, examples=examples, inputs=inputs, task=task)
    if json:
        show_json(scores)
    else:
        show(views.scores(scores))
