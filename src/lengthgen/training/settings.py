"""From a task and a user's choices to the full settings of a run, checked before it starts."""

from typing import Any, cast

from lengthgen.core.errors import LengthgenError, UnsuitableMethodError
from lengthgen.core.options import MAX_MODEL_LENGTH, RunOptions, options_of
from lengthgen.model.registry import ARCHITECTURES, SCHEMES, Choice, ModelCode
from lengthgen.results.settings import DEFAULT_ARCH, NO_POSITIONS, RunSettings
from lengthgen.results.storage import validated
from lengthgen.task.base import Task
from lengthgen.task.layout import NextToken
from lengthgen.task.lengths import bins_for, planned_lengths
from lengthgen.task.recipes import Changes, Recipe
from lengthgen.task.sources.identity import digest_at
from lengthgen.task.trace import Trace, least_window
from lengthgen.training.model_settings import model_fields, training_fields, unreachable

DEFAULT_RECIPE = "fast"


def plan_run(
    task: Task, pe: Choice | None, seed: int, options: RunOptions, *, arch: Choice | None = None
) -> RunSettings:
    """Without `pe`, the task's usual scheme if the architecture takes one.

    A plug-in is loaded, and refused if it breaks the contract. Built-in ones load no torch,
    unless they have options to check.
    """
    settings, code = plan_unchecked(task, pe, seed, options, arch=arch)
    shape = settings.model
    if code.has_plug_in or settings.backend or shape.entmax or shape.options:
        from lengthgen.training.setup import require_trainable_model  # loads torch

        require_trainable_model(task, settings, code)
    return settings


def plan_unchecked(
    task: Task, pe: Choice | None, seed: int, options: RunOptions, *, arch: Choice | None = None
) -> tuple[RunSettings, ModelCode]:
    """As `plan_run`, without building the model."""
    given: dict[str, Any] = {**options_of(RunOptions, options)}
    code = _code(task, pe, arch)
    recipe_name = given.get("recipe", DEFAULT_RECIPE)
    changes = cast(Changes, code.pe.traits.recipes.get(task.family or "", {}))
    recipe = task.recipe(recipe_name, positions=code.pe.name != NO_POSITIONS, fast=changes)
    _require_trainable(task)
    train_length, test_length = _lengths(task, recipe, given)
    chosen = given.get("training", {})
    is_default = recipe_name == DEFAULT_RECIPE
    training = training_fields(recipe.training, chosen, code, is_default=is_default)
    model = model_fields(recipe.model, given.get("model", {}), code, is_default=is_default)
    if training["window"] and "window" not in chosen:  # a recipe's grows with the test length
        training["window"] = max(training["window"], least_window(task.longest_line(test_length)))
    settings = validated(
        RunSettings,
        {
            "task": task.spec,
            "pe": code.pe.name,
            "seed": seed,
            "train_length": train_length,
            "test_length": test_length,
            "recipe": recipe_name,
            "model": model,
            "training": {**training, "steps": given.get("steps", training["steps"])},
            "examples": given.get("examples", recipe.examples),
            "threads": given.get("threads", 1),
            "arch": code.arch.name,
            "arch_code": code.arch.code,
            "pe_code": code.pe.code,
            "backend": given.get("backend"),
        },
    )
    if code.pe.traits.windowed and settings.model.windows == settings.model.heads:
        raise LengthgenError(
            f"`{code.pe.name}` needs heads with a window and at least one without",
            "make `--model.heads` larger than `--model.windowed-heads`",
        )
    if test_length == train_length and "test_length" not in given:
        raise LengthgenError(
            f"`{task.name}` has too few examples longer than {train_length} to test on",
            "lower `--train-length`, or add longer examples; `sample` writes several lengths "
            "with `--min-length`",
        )
    task.require_bins(bins_for(task, train_length, test_length))
    _require_trainable(task.with_inputs(settings.training.inputs))
    task.require_room(test_length, settings.training.window)
    if settings.training.packed and isinstance(task.layout, Trace):
        raise LengthgenError(
            "a Turing Program trains on windows cut from one trace, not on packed contexts",
            "leave out `--training.packed`; `--training.window` sets the size of a window",
        )
    return settings.model_copy(update={"task_digest": digest_at(task, test_length)}), code


def _code(task: Task, pe: Choice | None, arch: Choice | None) -> ModelCode:
    architecture = ARCHITECTURES.resolve(DEFAULT_ARCH if arch is None else arch)
    takes_positions = architecture.traits.takes_positions
    if pe is None:
        pe = task.usual_pe if takes_positions else NO_POSITIONS
    code = ModelCode(architecture, SCHEMES.resolve(pe))
    if code.pe.name != NO_POSITIONS and not takes_positions:
        raise unreachable("pe", code)
    if code.pe.traits.numbered_by_task and task.position_numbers is None:
        raise UnsuitableMethodError(
            f"`{code.pe.name}` takes its position numbers from the task, which has none",
            "choose another `--pe`, or give a task of your own `position_numbers`",
        )
    return code


def _lengths(task: Task, recipe: Recipe, given: dict[str, Any]) -> tuple[int, int]:
    train_length, test_length = given.get("train_length"), given.get("test_length")
    if train_length is None and recipe.lengths:
        train_length = recipe.lengths[0]
        test_length = recipe.lengths[1] if test_length is None else test_length
    if test_length is None and isinstance(train_length, int):
        # The usual test length yields to a training length that would put it out of reach.
        most = min(task.longest or MAX_MODEL_LENGTH, MAX_MODEL_LENGTH)
        if train_length < most < task.usual_test_length(train_length):
            test_length = most
    return planned_lengths(task, train_length, test_length)


def _require_trainable(task: Task) -> None:
    if isinstance(task.layout, NextToken):
        raise LengthgenError(
            f"the inputs `{task.spec.inputs}` are a test, and cannot be trained on",
            "every run of this task is scored on them anyway",
        )
