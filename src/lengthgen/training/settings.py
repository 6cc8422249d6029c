"""From a task and a user's choices to the full settings of a run, checked before it starts."""

from typing import Any

from lengthgen.core.errors import LengthgenError, require_choice
from lengthgen.core.options import POSITION_SCHEMES, RunOptions, options_of
from lengthgen.results.settings import RunSettings
from lengthgen.results.storage import validated
from lengthgen.task.base import Task
from lengthgen.task.layout import NextToken
from lengthgen.task.lengths import bins_for, planned_lengths
from lengthgen.task.resolve import with_inputs
from lengthgen.task.windows import require_room

DEFAULT_RECIPE = "fast"


def plan_run(task: Task, pe: str, seed: int, options: RunOptions) -> RunSettings:
    given: dict[str, Any] = {**options_of(RunOptions, options)}
    recipe_name = given.get("recipe", DEFAULT_RECIPE)
    require_choice("position scheme", pe, POSITION_SCHEMES)
    recipe = task.recipe(recipe_name, positions=pe != "none")
    _require_trainable(task)
    train_length, test_length = given.get("train_length"), given.get("test_length")
    if train_length is None and (published := recipe.lengths):
        train_length = published[0]
        test_length = published[1] if test_length is None else test_length
    train_length, test_length = planned_lengths(task, train_length, test_length)
    if pe == "hard_alibi":
        heads = max(4, recipe.model.heads)
        recipe = recipe._replace(model=recipe.model.model_copy(update={"heads": heads}))
    training = {**recipe.training.model_dump(), **given.get("training", {})}
    if training["inputs"] == "usual":
        training["inputs"] = None
    settings = validated(
        RunSettings,
        {
            "task": task.spec,
            "pe": pe,
            "seed": seed,
            "train_length": train_length,
            "test_length": test_length,
            "recipe": recipe_name,
            "model": {**recipe.model.model_dump(), **given.get("model", {})},
            "training": {**training, "steps": given.get("steps", training["steps"])},
            "examples": given.get("examples", recipe.examples),
            "threads": given.get("threads", 1),
        },
    )
    if pe == "hard_alibi" and settings.model.windows == settings.model.heads:
        raise LengthgenError(
            "Hard-ALiBi needs heads with a window and at least one without",
            "make `--model.heads` larger than `--model.windowed-heads`",
        )
    if test_length == train_length and "test_length" not in given:
        raise LengthgenError(
            f"`{task.name}` has too few examples longer than {train_length} to test on",
            "lower `--train-length`, or add longer examples; `sample` writes several lengths "
            "with `--min-length`",
        )
    task.require_bins(bins_for(task, train_length, test_length))
    _require_trainable(with_inputs(task, settings.training.inputs))
    require_room(task, settings.training.window, test_length)
    if settings.training.packed and task.newline is not None:
        raise LengthgenError(
            "a Turing Program trains on windows cut from one trace, not on packed contexts",
            "leave out `--training.packed`; `--training.window` sets the size of a window",
        )
    return settings


def _require_trainable(task: Task) -> None:
    if isinstance(task.layout, NextToken):
        raise LengthgenError(
            f"the inputs `{task.spec.inputs}` are a test, and cannot be trained on",
            "every run of this task is scored on them anyway",
        )
