"""Training one model, and using a trained or compiled one."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from lengthgen.core.errors import LengthgenError, located, require_between
from lengthgen.core.options import MAX_MODEL_LENGTH, ModelOptions, ReadAt, TrainingOptions
from lengthgen.core.records import Score, TrainedModel, WordResult
from lengthgen.core.vocabulary import Word
from lengthgen.core.wording import shorten
from lengthgen.task.language import ACCEPT
from lengthgen.task.resolve import TaskLike, resolve, with_inputs
from lengthgen.training.directory import prepare, run_name
from lengthgen.training.evaluation import evaluate
from lengthgen.training.hardware import repeatable
from lengthgen.training.inference import answer
from lengthgen.training.plan import Choices, length_bins, plan_run
from lengthgen.training.ranks import launched_ranks
from lengthgen.training.scratchpads import whole_trace
from lengthgen.training.trainer import carry_out
from lengthgen.training.windows import context_size, require_room
from lengthgen.workflows.compiled_runs import run_compiled
from lengthgen.workflows.compiled_scores import score_compiled
from lengthgen.workflows.findings import scores
from lengthgen.workflows.opening import compiled_task, open_compiled, open_trained, trained_weights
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
    """Train one model into the directory `out`, or resume the run that is there.

    Under `torchrun` the ranks share each batch, and all of them return the result.
    """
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

    ranks = launched_ranks()
    finished = ranks.by_leader(lambda: prepare(directory, settings))
    if finished:
        trained_weights(directory)  # a result alone is not the model that was asked for
    result = finished or carry_out(chosen, settings, directory, report, ranks)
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
    precision: int | None = None,
) -> list[Score]:
    """Score a trained or compiled model on bins of lengths, such as `"1-50,51-100"` or `[(1, 50)]`.

    By default the bins and the examples are those of its training run. `inputs` names another
    distribution of prompts. A model of a task in Python needs that `task` again, and a compiled
    model can be scored on any task. `precision` rounds the model to that many bits.
    """
    if examples is not None:
        require_between("the number of examples", examples, 1, 1_000_000)
    bins = None if lengths is None else _bins(lengths)
    if compiled := open_compiled(Path(directory), precision):
        return score_compiled(compiled, compiled_task(compiled, task), inputs, bins, examples)

    model, trained_on, settings = open_trained(Path(directory), task, precision)
    tested = with_inputs(trained_on, inputs)
    settings = settings.model_copy(update={"examples": examples or settings.examples})
    if bins is None:
        bins = length_bins(settings.train_length, settings.test_length)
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
    directory: Path,
    words: Sequence[tuple[str, Word]],
    given: TaskLike | None,
    precision: int | None,
    generate: int | None,
    stop: int | str | None,
) -> list[WordResult]:
    if compiled := open_compiled(directory, precision):
        if given is not None:
            raise LengthgenError("a compiled model runs without a task", "leave out `--task`")
        return run_compiled(compiled, words, generate, stop)
    if generate is not None:
        raise LengthgenError(
            "`--generate` is for programs and compiled models", "a trained model answers in full"
        )
    model, task, settings = open_trained(directory, given, precision)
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
