"""Opening a model's directory. That never runs code of the user's."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import cast

import torch

from lengthgen.compiler import store as compiled_store
from lengthgen.compiler.compiled import Compiled
from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import TaskOptions
from lengthgen.core.wording import shorten
from lengthgen.model.base import SequenceModel
from lengthgen.model.device import pick_device
from lengthgen.model.fixed_precision import in_fixed_precision
from lengthgen.model.registry import Choice
from lengthgen.model.store import MANIFEST, WEIGHTS_FILE, load_model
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
    if precision is None:
        return compiled
    return replace(compiled, model=in_fixed_precision(compiled.model, precision))


def trained_weights(
    directory: Path,
    precision: int | None = None,
    *,
    arch: Choice | None = None,
    pe: Choice | None = None,
) -> SequenceModel:
    """A damaged file is refused even if this command could do without it."""
    if RESULT.exists_in(directory):
        RESULT.read(directory)
        if not MANIFEST.exists_in(directory):
            raise LengthgenError(f"{directory} has a result, but no {MANIFEST.file_name}", RESTORE)
    model = load_model(directory, torch.device("cpu"), arch=arch, pe=pe)
    _, sealed = MANIFEST.read_with_seal(directory)
    if not sealed and (stored := SETTINGS.read(directory).task).kind != "python":
        _require_tokens(directory, model, build(stored, directory))
    return model if precision is None else in_fixed_precision(model, precision)


def open_trained(
    directory: Path,
    given: TaskLike | None,
    precision: int | None = None,
    *,
    arch: Choice | None = None,
    pe: Choice | None = None,
) -> tuple[SequenceModel, Task, RunSettings]:
    """With its own task, which is `given` again if it is in Python."""
    model, settings = (
        trained_weights(directory, precision, arch=arch, pe=pe),
        SETTINGS.read(directory),
    )
    named = None if given is None else posed_like(settings.task, given, None, {})
    task = own_task(directory, model, named)
    if task is None:
        raise not_its_task(str(named and named.name))
    model.use_position_numbers(task.position_numbers)
    return model if precision else model.to(pick_device()), task, settings


def own_task(directory: Path, model: SequenceModel, named: Task | None) -> Task | None:
    """The task that the model was trained on. None if `named` is another."""
    stored = SETTINGS.read(directory).task
    if named is None or stored.kind != "python":
        if named and _what_it_is(named.spec) != _what_it_is(stored):
            return None
        own = stored_task(stored, directory)
        _require_tokens(directory, model, own)
        return own
    own = named.with_inputs(stored.inputs if stored.inputs in named.inputs else None)
    # The digest is of some examples, on which two tasks of one file might agree.
    objects = {spec.name.rpartition(":")[2] for spec in (stored, own.spec) if spec.text}
    is_same = own.spec.digest == stored.digest and len(objects) < 2
    return own if is_same and own.vocabulary.tokens == model.config.vocabulary else None


def not_its_task(name: str) -> LengthgenError:
    return LengthgenError(
        f"`{name}` gives other examples than the model was trained on",
        "only `eval` and `falsify` take another task",
    )


def posed_like(
    stored: TaskSpec, given: TaskLike | None, regex: str | None, options: TaskOptions
) -> Task:
    """The task that is given, in the stored one's format unless the user has chosen another."""
    task = resolve(given, regex=regex, **options)
    for name in ("format", "read_at"):
        own, usual = getattr(stored, name), getattr(task.spec, name)
        if own and usual and own != usual and name not in options:
            with suppress(LengthgenError):  # it has no such format, or is named with one
                changed = cast(TaskOptions, {**options, name: own})
                task, options = resolve(given, regex=regex, **changed), changed
    return task


def _what_it_is(spec: TaskSpec) -> TaskSpec:
    """A file is the same task under any name."""
    name = "" if spec.text or spec.digest else spec.name
    return spec.model_copy(update={"name": name, "inputs": None})


def _require_tokens(directory: Path, model: SequenceModel, task: Task) -> None:
    stored, wanted = (
        {"vocabulary": each} for each in (model.config.vocabulary, task.vocabulary.tokens)
    )
    if difference := first_difference(stored, wanted):
        raise other_run(directory / MANIFEST.file_name, difference)


def stored_task(stored: TaskSpec, directory: Path | None = None) -> Task:
    if stored.kind == "python":
        raise LengthgenError(
            "this model's task is Python code, and opening a model never runs code",
            f"name the task yourself, as in `--task {shorten(stored.name)}`",
        )
    return build(stored, directory)
