"""Training one model, and using a trained one."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from lengthgen.core.errors import LengthgenError, located, require_between
from lengthgen.core.options import MAX_MODEL_LENGTH, ModelOptions, ReadAt, TrainingOptions
from lengthgen.core.records import Score, TrainedModel, WordResult
from lengthgen.core.settings import RunSettings, TaskSpec
from lengthgen.core.vocabulary import Word
from lengthgen.core.wording import shorten
from lengthgen.model.config import ModelConfig
from lengthgen.model.store import load_model
from lengthgen.model.transformer import Transformer
from lengthgen.task.base import Task
from lengthgen.task.language import ACCEPT
from lengthgen.task.resolve import TaskLike, build, resolve, with_inputs
from lengthgen.training.directory import SETTINGS, prepare, run_name
from lengthgen.training.evaluation import evaluate
from lengthgen.training.hardware import pick_device, repeatable
from lengthgen.training.inference import answer
from lengthgen.training.plan import Choices, length_bins, plan_run
from lengthgen.training.scratchpads import whole_trace
from lengthgen.training.trainer import carry_out
from lengthgen.training.windows import context_size, require_room
from lengthgen.workflows.findings import scores
from lengthgen.workflows.predict import verdict_on_run
from lengthgen.workflows.progress import ProgressCallback, RunProgress


def train(
    task: TaskLike | None = None,
    *,
    regex: str | None = None,
    alphabet: Word | None = None,
    format: str | None = None,
    read_at: ReadAt | None = None,
    inputs: str | None = None,
    pe: str | None = None,
    recipe: str = "fast",
    train_length: int | None = None,
    test_length: int | None = None,
    steps: int | None = None,
    seed: int = 0,
    examples: int | None = None,
    threads: int = 1,
    model: ModelOptions | None = None,
    training: TrainingOptions | None = None,
    out: str | os.PathLike[str] | None = None,
    on_progress: ProgressCallback | None = None,
) -> TrainedModel:
    """Train one model into the directory `out`, or resume the run that is there."""
    chosen = resolve(
        task, regex=regex, alphabet=alphabet, format=format, read_at=read_at, inputs=inputs
    )
    choices = Choices(recipe, train_length, test_length, steps, examples, threads, model, training)
    settings = plan_run(chosen, chosen.usual_pe if pe is None else pe, seed, choices)
    prediction = verdict_on_run(chosen, settings).prediction
    directory = Path("models", run_name(settings)) if out is None else Path(out)

    def report(step: int, finished: bool = False) -> None:
        if on_progress:
            on_progress(RunProgress.of(chosen.name, settings, step, finished=finished))

    result = prepare(directory, settings) or carry_out(chosen, settings, directory, report)
    report(result.steps_taken, finished=True)
    rows = scores(chosen.name, settings, result.bins, prediction)
    return TrainedModel(directory=str(directory), scores=rows, run=result)


def eval(
    directory: str | os.PathLike[str],
    *,
    lengths: str | Sequence[tuple[int, int]] | None = None,
    examples: int | None = None,
    inputs: str | None = None,
    task: TaskLike | None = None,
) -> list[Score]:
    """Score a trained model on bins of lengths, such as `"1-50,51-100"` or `[(1, 50)]`.

    By default the bins and the examples are those of its training run. `inputs` names another
    distribution of prompts. A model of a task in Python needs that `task` again.
    """
    model, trained_on, settings = _open(Path(directory), task)
    tested = with_inputs(trained_on, inputs)
    if examples is not None:
        require_between("the number of examples", examples, 1, 1_000_000)
        settings = settings.model_copy(update={"examples": examples})
    bins = (
        length_bins(settings.train_length, settings.test_length)
        if lengths is None
        else _bins(lengths)
    )
    for each in bins:
        tested.require_testable(each)
        require_room(tested, settings.training.window, each[-1])
        with located(f"length {each[-1]}"):
            model.require_positions(context_size(tested, settings, max(tested.mixture(each))))
    with repeatable(model.device, settings.threads):
        measured = [evaluate(model, tested, each, settings) for each in bins]
    return list(
        scores(tested.name, settings, measured, verdict_on_run(trained_on, settings).prediction)
    )


def run_model(
    directory: Path, words: Sequence[tuple[str, Word]], given: TaskLike | None
) -> list[WordResult]:
    model, task, settings = _open(directory, given)
    most = task.input_size(settings.test_length)
    results = []
    with repeatable(model.device, settings.threads):
        for place, word in words:
            with located(place):
                tokens = tuple(map(str, task.alphabet.split(word)))
                require_between("the length", len(tokens), 0, MAX_MODEL_LENGTH)
                prompt = task.alphabet.encode(tokens)
                said = task.vocabulary.decode(
                    answer(model, task, prompt, most + 2 * len(prompt))
                    if task.newline is None
                    else whole_trace(model, task, prompt, settings)
                )
            if task.spec.format == "recognition":
                results.append(WordResult(word=tokens, accepted=said == (ACCEPT,)))
            else:
                results.append(WordResult(word=tokens, output=said))
    return results


def _open(directory: Path, given: TaskLike | None) -> tuple[Transformer, Task, RunSettings]:
    if not directory.is_dir():
        raise LengthgenError(f"there is no directory {directory}", "`lengthgen train` makes one")
    model = load_model(directory, pick_device())
    settings = SETTINGS.read(directory)
    task = _task_of(settings.task, given)
    trained = (task.vocabulary.tokens, settings.model, settings.pe)
    config = model.config
    if not isinstance(config, ModelConfig) or trained != (
        config.vocabulary,
        config.shape,
        config.pe,
    ):
        raise LengthgenError(f"the model in {directory} is not the one that its run.json describes")
    return model, task, settings


def _task_of(stored: TaskSpec, given: TaskLike | None) -> Task:
    if stored.kind != "python":
        if given is not None:
            raise LengthgenError("this model carries its own task", "leave out `--task`")
        return build(stored)
    if given is None:
        raise LengthgenError(
            "this model's task is Python code, and opening a model never runs code",
            f"name the task yourself, as in `--task {shorten(stored.name)}`",
        )
    task = resolve(given)
    if task.spec.digest != stored.digest:
        raise LengthgenError(f"`{task.name}` gives other examples than the model was trained on")
    return task


def _bins(lengths: str | Sequence[tuple[int, int]]) -> list[range]:
    if isinstance(lengths, str):
        lengths = [_bounds(part) for part in lengths.split(",")]
    for low, high in lengths:
        require_between("a bin's shortest length", low, 1, MAX_MODEL_LENGTH)
        require_between("a bin's longest length", high, low, MAX_MODEL_LENGTH)
    return [range(low, high + 1) for low, high in lengths]


def _bounds(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-\u2013]\s*([0-9]{1,9})\s*)?", text)
    if not found:
        raise LengthgenError(
            f"`{shorten(text)}` is not a range of lengths", "write them as in `1-50,51-100,150`"
        )
    return int(found[1]), int(found[2] or found[1])
