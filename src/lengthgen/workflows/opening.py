"""Opening a model's directory. That never runs code of the user's."""

from dataclasses import replace
from pathlib import Path

import torch

from lengthgen.compiler import store as compiled_store
from lengthgen.compiler.compiled import Compiled
from lengthgen.core.errors import LengthgenError
from lengthgen.core.settings import RunSettings, TaskSpec
from lengthgen.core.wording import shorten
from lengthgen.model.config import ModelConfig
from lengthgen.model.fixed_precision import in_fixed_precision
from lengthgen.model.store import load_model
from lengthgen.model.transformer import Transformer
from lengthgen.task.base import Task
from lengthgen.task.resolve import TaskLike, build, resolve
from lengthgen.training.directory import SETTINGS
from lengthgen.training.hardware import pick_device


def open_compiled(directory: Path, precision: int | None = None) -> Compiled | None:
    """None if the model there is no compiled one."""
    if not directory.is_dir():
        raise LengthgenError(
            f"there is no directory {directory}", "`lengthgen train` or `compile` makes one"
        )
    if not compiled_store.MANIFEST.exists_in(directory):
        return None
    compiled = compiled_store.load_compiled(directory)
    return replace(compiled, model=_rounded(compiled.model, precision))


def trained_weights(directory: Path, precision: int | None = None) -> Transformer:
    return _rounded(load_model(directory, torch.device("cpu")), precision)


def open_trained(
    directory: Path, given: TaskLike | None, precision: int | None = None
) -> tuple[Transformer, Task, RunSettings]:
    model = trained_weights(directory, precision)
    settings = SETTINGS.read(directory)
    if given is not None and settings.task.kind != "python":
        raise LengthgenError("this model carries its own task", "leave out `--task`")
    task = _stored_task(settings.task) if given is None else resolve(given)
    if given is not None and task.spec.digest != settings.task.digest:
        raise LengthgenError(f"`{task.name}` gives other examples than the model was trained on")
    config = model.config
    assert isinstance(config, ModelConfig)
    described = (task.vocabulary.tokens, settings.model, settings.pe)
    if described != (config.vocabulary, config.shape, config.pe):
        raise LengthgenError(f"the model in {directory} is not the one that its run.json describes")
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


def _stored_task(stored: TaskSpec) -> Task:
    if stored.kind == "python":
        raise LengthgenError(
            "this model's task is Python code, and opening a model never runs code",
            f"name the task yourself, as in `--task {shorten(stored.name)}`",
        )
    return build(stored)


def _rounded(model: Transformer, precision: int | None) -> Transformer:
    return model if precision is None else in_fixed_precision(model, precision)
