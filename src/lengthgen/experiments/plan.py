"""A plan is a list of runs. `train`, `study`, `sweep`, `advise` and `reproduce` each build one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lengthgen.core.errors import LengthgenError, UnsuitableMethodError, located
from lengthgen.core.options import RunOptions
from lengthgen.experiments.differences import differing_settings
from lengthgen.model.methods import Method
from lengthgen.model.registry import ARCHITECTURES, SCHEMES
from lengthgen.results.protocol import Omission
from lengthgen.results.records import Setting
from lengthgen.results.run_directory import RUNS_FOLDER, run_name
from lengthgen.results.settings import DEFAULT_ARCH, NO_POSITIONS, RunSettings
from lengthgen.task.base import Task
from lengthgen.training.settings import DEFAULT_RECIPE, plan_run

MAX_SEEDS = 100
_SHARED_SCHEMES = ("learned", "hard_alibi", "none")
"""Of the schemes that the tasks would get alone, all get the first."""


class Cell(NamedTuple):
    """One task and one way to train on it, with each of the seeds."""

    task: Task
    method: Method
    seeds: Sequence[int]
    options: RunOptions
    place: str | None = None
    """Where it was asked for, for its errors."""


@dataclass(frozen=True)
class Run:
    task: Task
    settings: RunSettings
    differences: dict[str, Setting] = field(default_factory=dict)
    """What tells it from other runs of the same task, scheme and seed."""
    may_grow: bool = False
    may_shorten: bool = False
    """Whether the user left its size and steps, and its training length, to a study's ladder."""
    may_resize: bool = False
    may_tune: bool = False
    """Whether the user left its width, and its rates, to a comparison of methods."""

    @cached_property
    def name(self) -> str:
        return run_name(self.settings)

    def directory(self, out: Path) -> Path:
        return out / RUNS_FOLDER / self.name

    @property
    def is_only_in_memory(self) -> bool:
        """Whether some of its code is a Python object, which no other process can load."""
        return not self.settings.is_portable


class Plan(NamedTuple):
    runs: list[Run]
    omissions: tuple[Omission, ...] = ()


def plan(cells: Sequence[Cell]) -> Plan:
    """The runs of cells that are to be compared. All are checked before any starts. A method that
    cannot serve a task is left out, if the task has another.

    Unless the cells say otherwise, they share one position scheme, and the formats of one task
    share the shortest of their training lengths.
    """
    usual = {cell.task.usual_pe for cell in cells}
    shared_scheme = next(scheme for scheme in (*_SHARED_SCHEMES, *usual) if scheme in usual)
    lengths = defaultdict(set)
    for cell in cells:
        lengths[cell.task.spec.name].add(cell.task.train_length)

    runs, unsuited = [], []
    for task, method, seeds, options, place in cells:
        may_grow = not task.has_own_recipe and not _sets_recipe(options)
        may_shorten = may_grow and not (task.has_own_train_length or "train_length" in options)
        if (shortest := min(lengths[task.spec.name])) != task.train_length:
            options = RunOptions(train_length=shortest) | options
        pe = shared_scheme if method.pe is None and method.takes_positions else method.pe
        try:
            with located(place):
                first = _first_run(task, method._replace(pe=pe), seeds[0], options)
        except UnsuitableMethodError as error:
            unsuited.append((task, method._replace(pe=pe), error))
            continue
        is_default = first.recipe == DEFAULT_RECIPE and not task.has_own_recipe
        given = {*(options.get("model") or ()), *(options.get("training") or ())}
        run = Run(
            task,
            first,
            may_grow=may_grow,
            may_shorten=may_shorten,
            may_resize=is_default and "width" not in {*given, *first.model.unused},
            may_tune=is_default and given.isdisjoint({"learning_rate", "muon_rate"}),
        )
        runs += [replace(run, settings=first.model_copy(update={"seed": seed})) for seed in seeds]
    served = {run.task.name for run in runs}
    for task, _, refusal in unsuited:
        if task.name not in served:
            raise refusal
    return Plan(deduplicate(runs), tuple(_omission(*each) for each in unsuited))


def _first_run(task: Task, method: Method, seed: int, options: RunOptions) -> RunSettings:
    first = plan_run(task, method.pe, seed, options, arch=method.arch)
    if first.test_length == first.train_length:
        raise LengthgenError(
            "a study needs a test length above the training length", "raise `--test-length`"
        )
    return first


def _omission(task: Task, method: Method, error: LengthgenError) -> Omission:
    arch = ARCHITECTURES.resolve(method.arch or DEFAULT_ARCH).name
    pe = SCHEMES.resolve(method.pe or NO_POSITIONS).name
    return Omission(task=task.name, arch=arch, pe=pe, reason=error.message)


def _sets_recipe(options: RunOptions) -> bool:
    changes = (options.get(name) for name in ("steps", "model", "training"))
    return any(changes) or options.get("recipe", DEFAULT_RECIPE) != DEFAULT_RECIPE


def deduplicate(planned: Iterable[Run]) -> list[Run]:
    """Each run once, with what tells it from the rest."""
    runs = list({run.name: run for run in planned}.values())
    differences = differing_settings([(run.task.name, run.settings) for run in runs])
    return [replace(run, differences=own) for run, own in zip(runs, differences, strict=True)]
