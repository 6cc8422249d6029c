"""Scoring any model on bins of lengths."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lengthgen.api.arguments import command
from lengthgen.compiler.compiled import Compiled
from lengthgen.core.errors import LengthgenError, located, require_between
from lengthgen.core.options import MAX_MODEL_LENGTH, ReadAt
from lengthgen.core.outputs import Outputs
from lengthgen.core.vocabulary import Word
from lengthgen.core.wording import shorten
from lengthgen.evaluation.compiled_scores import score_compiled
from lengthgen.evaluation.foreign_scores import (
    ModelLike,
    evaluate_foreign,
    is_foreign,
    name_of,
)
from lengthgen.evaluation.runs import evaluate
from lengthgen.evaluation.stored import compiled_task, open_compiled, open_trained
from lengthgen.experiments.findings import scores
from lengthgen.interop.pretrained import is_pretrained
from lengthgen.model.device import repeatable
from lengthgen.results.evaluation import Evaluation
from lengthgen.results.progress import ProgressCallback
from lengthgen.results.records import Score
from lengthgen.results.rows import Rows
from lengthgen.task.base import Task
from lengthgen.task.lengths import bins_for
from lengthgen.task.resolve import TaskLike, resolve, with_inputs
from lengthgen.task.windows import context_size, require_room
from lengthgen.verdicts.verdict import verdict_on_run


@command
def eval(
    directory: ModelLike,
    *,
    lengths: str | Sequence[tuple[int, int]] | None = None,
    examples: int | None = None,
    inputs: str | None = None,
    task: TaskLike | None = None,
    precision: int | None = None,
    regex: str | None = None,
    alphabet: Word | None = None,
    format: str | None = None,
    read_at: ReadAt | None = None,
    train_length: int | None = None,
    test_length: int | None = None,
    shots: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    on_progress: ProgressCallback | None = None,
) -> list[Score]:
    """Score a model on bins of lengths, such as `"1-50,51-100"` or `[(1, 50)]`.

    The model is the directory of a trained or compiled one, a Hugging Face causal language model
    by name or folder, or a function from tokens to tokens, which may be named as `file.py:name`.
    With `out`, `report.html` and `results.csv` go there. `inputs` names another distribution of
    prompts.

    A trained model has the task, bins and examples of its run, and needs its `task` again only if
    that is in Python. `precision` rounds a trained or compiled model to that many bits.

    Any other model needs a task, and has the bins of a study with this `train_length` and
    `test_length`. A language model first sees `shots` solved examples of up to `train_length`.

    >>> import lengthgen
    >>> [row.exact_match for row in lengthgen.eval(lambda word: word[:30], task="copy_letters")]
    [1.0, 0.0, 0.0]
    """
    if examples is not None:
        require_between("the number of examples", examples, 1, 1_000_000)
    bins = None if lengths is None else _bins(lengths)
    of_task: dict[str, Any] = {
        "regex": regex,
        "alphabet": alphabet,
        "format": format,
        "read_at": read_at,
    }
    of_test: dict[str, Any] = {
        "train_length": train_length,
        "test_length": test_length,
        "shots": shots,
    }
    spans = bins and ",".join(f"{each.start}-{each[-1]}" for each in bins)
    options = {"task": task, **of_task, "inputs": inputs, "lengths": spans, **of_test}
    options |= {"examples": examples, "seed": seed, "precision": precision}
    if out is not None:
        outputs = Outputs(Path(out), overwrite, f"eval {name_of(directory)} {options}")
        outputs.claim(["report.html", "results.csv"])
    names_a_task = task is not None or regex is not None
    if is_foreign(directory):
        if not names_a_task:
            raise _no_task(directory)
        _require_absent({"precision": precision}, "trained and compiled models")
        tested = resolve(task, **of_task, inputs=inputs)
        evaluation = evaluate_foreign(
            directory,
            tested,
            bins,
            **of_test,
            examples=examples,
            seed=0 if seed is None else seed,
            on_progress=on_progress,
        )
    else:
        path = Path(name_of(directory))
        if names_a_task and not os.path.lexists(path):
            raise LengthgenError(
                f"there is no directory {path}",
                "name a Hugging Face model with its owner, as in `openai-community/gpt2`, and a "
                "function as `file.py:name`",
            )
        compiled = open_compiled(path, precision)
        _require_absent(of_test | {"seed": seed}, "Hugging Face models and functions")
        if not (compiled and names_a_task):
            _require_absent(of_task, "a model that is not scored on its own task")
        if compiled:
            tested = resolve(task, **of_task) if names_a_task else compiled_task(compiled, None)
            evaluation = _on_compiled(path, compiled, tested, inputs, bins, examples)
        else:
            evaluation = _on_trained(path, task, precision, inputs, bins, examples)

    if out is not None:
        from lengthgen.reporting.evaluation import evaluation_files  # matplotlib is slow to load

        if precision is not None:
            rounded = f"The model was rounded to {precision} bits each side of the point."
            evaluation = evaluation.model_copy(update={"notes": (rounded,)})
        outputs.write(evaluation_files(evaluation, _command(directory, options)))
    return Rows(evaluation.scores)


def _on_trained(
    directory: Path,
    task: TaskLike | None,
    precision: int | None,
    inputs: str | None,
    bins: Sequence[range] | None,
    examples: int | None,
) -> Evaluation:
    model, trained_on, settings = open_trained(directory, task, precision)
    tested = with_inputs(trained_on, inputs)
    settings = settings.model_copy(update={"examples": examples or settings.examples})
    if bins is None:
        bins = bins_for(trained_on, settings.train_length, settings.test_length)
    for each in bins:
        tested.require_testable(each)
        require_room(tested, settings.training.window, each[-1])
        with located(f"length {each[-1]}"):
            model.require_positions(context_size(tested, settings, max(tested.mixture(each))))
    with repeatable(model.device, settings.threads):
        measured = [evaluate(model, tested, each, settings) for each in bins]
    verdict = verdict_on_run(trained_on, settings)
    return Evaluation(
        model=str(directory),
        description=tested.description,
        theory=" ".join([verdict.reason, *verdict.assumptions, *verdict.warnings]),
        scores=scores(tested.name, settings, measured, verdict.prediction),
        bins=tuple(measured),
        shaded=("trained", settings.train_length),
    )


def _on_compiled(
    directory: Path,
    compiled: Compiled,
    task: Task,
    inputs: str | None,
    bins: Sequence[range] | None,
    examples: int | None,
) -> Evaluation:
    return Evaluation(
        model=str(directory),
        description=task.description,
        theory="That is the prediction for training on this task. These weights were compiled.",
        scores=tuple(score_compiled(compiled, task, inputs, bins, examples)),
    )


def _no_task(model: ModelLike) -> LengthgenError:
    name = name_of(model)
    if is_pretrained(name) and not Path(name).exists():
        return LengthgenError(
            f"there is no directory {name}", "for a Hugging Face model of that name, add `--task`"
        )
    return LengthgenError(f"`{name}` has no task of its own", "name one with `--task` or `--regex`")


def _require_absent(options: Mapping[str, object], use: str) -> None:
    for name, value in options.items():
        if value is not None:
            raise LengthgenError(f"`--{name.replace('_', '-')}` is for {use}", "leave it out")


def _command(model: ModelLike, options: Mapping[str, object]) -> str | None:
    """None if something was given that only Python can give."""
    given = {name: value for name, value in options.items() if value is not None}
    if not all(isinstance(each, str | int | os.PathLike) for each in (model, *given.values())):
        return None
    name = name_of(model)
    flags = (f"--{flag.replace('_', '-')}={value}" for flag, value in given.items())
    return shlex.join(["lengthgen", "eval", "./" * name.startswith("-") + name, *flags])


def _bins(lengths: str | Sequence[tuple[int, int]]) -> list[range]:
    if isinstance(lengths, str):
        lengths = [_bounds(part) for part in lengths.split(",")]
    if not lengths:
        raise LengthgenError("there is no bin of lengths", "write them as in `1-50,51-100,150`")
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
