"""A plan is a list of runs. `train`, `study`, `sweep`, `advise` and `reproduce` each build one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.options import RunOptions
from lengthgen.experiments.differences import differing_settings
from lengthgen.model.methods import Method
from lengthgen.results.records import Setting
from lengthgen.results.run_directory import RUNS_FOLDER, run_name
from lengthgen.results.settings import RunSettings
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

    @cached_property
    def name(self) -> str:
        return run_name(self.settings)

    def directory(self, out: Path) -> Path:
        return out / RUNS_FOLDER / self.name

    @property
    def is_only_in_memory(self) -> bool:
        """Whether some of its code is a Python object, which no other process can load."""
        return not self.settings.is_portable


def plan(cells: Sequence[Cell]) -> list[Run]:
    """The runs of cells that are to be compared. All are checked before any starts.

    Unless the cells say otherwise, they share one position scheme, and the formats of one task
    share the shortest of their training lengths.
    """
    usual = {cell.task.usual_pe for cell in cells}
    shared_scheme = next(scheme for scheme in (*_SHARED_SCHEMES, *usual) if scheme in usual)
    lengths = defaultdict(set)
    for cell in cells:
        lengths[cell.task.spec.name].add(cell.task.train_length)

    runs = []
    for task, method, seeds, options, place in cells:
        may_grow = not task.has_own_recipe and not _sets_recipe(options)
        may_shorten = may_grow and not (task.has_own_train_length or "train_length" in options)
        if (shortest := min(lengths[task.spec.name])) != task.train_length:
            options = RunOptions(train_length=shortest) | options
        with located(place):
            pe = shared_scheme if method.pe is None and method.takes_positions else method.pe
            first = plan_run(task, pe, seeds[0], options, arch=method.arch)
            if first.test_length == first.train_length:
                raise LengthgenError(
                    "a study needs a test length above the training length", "raise `--test-length`"
                )
        seeded = (first.model_copy(update={"seed": seed}) for seed in seeds)
        runs += [Run(task, each, may_grow=may_grow, may_shorten=may_shorten) for each in seeded]
    return deduplicate(runs)


def _sets_recipe(options: RunOptions) -> bool:
    changes = (options.get(name) for name in ("steps", "model", "training"))
    return any(changes) or options.get("recipe", DEFAULT_RECIPE) != DEFAULT_RECIPE


def deduplicate(planned: Iterable[Run]) -> list[Run]:
    """Each run once, with what tells it from the rest."""
    runs = list({run.name: run for run in planned}.values())
    differences = differing_settings([(run.task.name, run.settings) for run in runs])
    return [replace(run, differences=own) for run, own in zip(runs, differences, strict=True)]
