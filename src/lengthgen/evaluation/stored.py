"""Opening a model's directory. That never runs code of the user's."""

from dataclasses import replace
from pathlib import Path

import torch

from lengthgen.compiler import store as compiled_store
from lengthgen.compiler.compiled import Compiled
from lengthgen.core.errors import LengthgenError
from lengthgen.core.wording import shorten
from lengthgen.model.device import pick_device
from lengthgen.model.fixed_precision import in_fixed_precision
from lengthgen.model.store import MANIFEST, WEIGHTS_FILE, load_model
from lengthgen.model.transformer import Transformer
from lengthgen.results.run_directory import RESULT
from lengthgen.results.settings import RunSettings
from lengthgen.results.storage import RESTORE, SETTINGS, first_difference, other_run
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.resolve import TaskLike, build, resolve


def open_compiled(directory: Path, precision: int | None = None) -> Compiled | None:
    """None if the model there is no compiled one."""
    if not directory.is_dir():
        raise LengthgenError(
            f"there is no directory {directory}", "`lengthgen train` or `compile` makes one"
        )
    own, of_runs = compiled_store.MANIFEST, (SETTINGS, MANIFEST, RESULT)
    run_files = [each.file_name for each in of_runs if each.exists_in(directory)]
    if not own.exists_in(directory):
        if not run_files and (directory / WEIGHTS_FILE).exists():
            raise LengthgenError(
                f"{directory} has weights, but no {own.file_name} or {MANIFEST.file_name} that "
                "describes them"
            )
        return None
    if run_files:
        raise LengthgenError(
            f"{directory} mixes two models: {own.file_name} is from a compiled one, and "
            f"{run_files[0]} from a trained one",
            RESTORE,
        )
    compiled = compiled_store.load_compiled(directory)
    return replace(compiled, model=_rounded(compiled.model, precision))


def trained_weights(directory: Path, precision: int | None = None) -> Transformer:
    """A damaged file is refused even if this command could do without it."""
    if RESULT.exists_in(directory):
        RESULT.read(directory)
        if not MANIFEST.exists_in(directory):
            raise LengthgenError(f"{directory} has a result, but no {MANIFEST.file_name}", RESTORE)
    model = load_model(directory, torch.device("cpu"))
    _, sealed = MANIFEST.read_with_seal(directory)
    if not sealed and (stored := SETTINGS.read(directory).task).kind != "python":
        _require_tokens(directory, model, build(stored, directory))
    return _rounded(model, precision)


def open_trained(
    directory: Path, given: TaskLike | None, precision: int | None = None
) -> tuple[Transformer, Task, RunSettings]:
    model = trained_weights(directory, precision)
    settings = SETTINGS.read(directory)
    if given is not None and settings.task.kind != "python":
        raise LengthgenError("this model carries its own task", "leave out `--task`")
    task = _stored_task(settings.task, directory) if given is None else resolve(given)
    if given is not None and task.spec.digest != settings.task.digest:
        raise LengthgenError(f"`{task.name}` gives other examples than the model was trained on")
    _require_tokens(directory, model, task)
    return model if precision else model.to(pick_device()), task, settings


def compiled_task(compiled: Compiled, given: TaskLike | None) -> Task:
    if given is not None:
        return resolve(given)
    if compiled.interface.task is None:
        raise LengthgenError(
            "this model was compiled from a program that defines no task",
            "name one to score it on, with `--task`",
        )
    return _stored_task(compiled.interface.task)


def _require_tokens(directory: Path, model: Transformer, task: Task) -> None:
    stored, wanted = (
        {"vocabulary": each} for each in (model.config.vocabulary, task.vocabulary.tokens)
    )
    if difference := first_difference(stored, wanted):
        raise other_run(directory / MANIFEST.file_name, difference)


def _stored_task(stored: TaskSpec, directory: Path | None = None) -> Task:
    if stored.kind == "python":
        raise LengthgenError(
            "this model's task is Python code, and opening a model never runs code",
            f"name the task yourself, as in `--task {shorten(stored.name)}`",
        )
    return build(stored, directory)


def _rounded(model: Transformer, precision: int | None) -> Transformer:
    return model if precision is None else in_fixed_precision(model, precision)
