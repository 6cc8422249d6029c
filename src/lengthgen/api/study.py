"""Predict, train and report."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from lengthgen.api.arguments import command
from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.options import ExperimentOptions, RunOptions, TaskOptions, options_of
from lengthgen.experiments.command_line import keep_sources, method_options, study_command
from lengthgen.experiments.execute import Executor, execute
from lengthgen.experiments.plan import MAX_SEEDS, Cell, Plan, Run, plan
from lengthgen.experiments.summary import REPORT_FILES, report_outputs
from lengthgen.model.methods import Choices, Method, methods
from lengthgen.model.registry import ARCHITECTURES
from lengthgen.results.progress import ProgressCallback
from lengthgen.results.protocol import Omission
from lengthgen.results.records import Study
from lengthgen.results.run_directory import slug
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task
from lengthgen.task.resolve import TaskLike, resolve_all
from lengthgen.training.settings import DEFAULT_RECIPE

DEFAULT_TASKS = ("binary_majority", "parity")
DEFAULT_TRAIN_LENGTH, DEFAULT_STEPS = 10, 2_000
"""For the default tasks only: so short that a small model fits parity in seconds."""


@command
def study(
    *tasks: TaskLike,
    regex: str | Sequence[str] = (),
    pe: Choices | None = None,
    arch: Choices | None = None,
    seeds: int = 3,
    workers: int | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    on_progress: ProgressCallback | None = None,
    **options: Unpack[ExperimentOptions],
) -> Study:
    """For each task, architecture and position scheme, predict, train `seeds` models and compare.

    Writes `report.html` and `results.csv` into `out`. Called again, it resumes unfinished runs
    and reuses finished ones. Without tasks it studies `binary_majority` and `parity`.
    """
    require_between("the number of seeds", seeds, 1, MAX_SEEDS)
    executor = Executor(workers, on_progress=on_progress)
    run_options = options_of(RunOptions, options)
    if not tasks and not (isinstance(regex, str) or regex):
        tasks, run_options = DEFAULT_TASKS, _for_default_tasks(run_options)
    chosen = resolve_all(tasks, regex, **options_of(TaskOptions, options))
    _require_distinct_names(chosen)
    compared = methods(arch, pe)
    runs, omissions = plan(
        [Cell(task, each, range(seeds), run_options) for task in chosen for each in compared]
    )

    outputs = report_outputs(_default_directory(runs) if out is None else Path(out), overwrite)
    outputs.claim(REPORT_FILES)
    repeated = {**_method_options(compared, runs, omissions), "seeds": seeds, **run_options}
    repeat = study_command(chosen, keep_sources(chosen, outputs), repeated)
    execution = execute(Plan(runs, omissions), outputs, repeat, executor, in_depth=True)
    execution.require_success()
    assert execution.study
    return execution.study


def _method_options(
    compared: Sequence[Method], runs: Sequence[Run], omissions: Sequence[Omission]
) -> dict[str, str | None]:
    """The runs of an architecture without positions add no scheme."""
    asked: list[RunSettings | Omission] = [*(run.settings for run in runs), *omissions]
    unplaced = {
        ARCHITECTURES.resolve(each.arch).name
        for each in compared
        if each.arch and not each.takes_positions
    }
    placed = [each for each in asked if each.arch not in unplaced]
    return method_options(asked) | {"pe": method_options(placed or asked)["pe"]}


def _for_default_tasks(options: RunOptions) -> RunOptions:
    defaults = RunOptions(train_length=DEFAULT_TRAIN_LENGTH)
    if options.get("recipe", DEFAULT_RECIPE) == DEFAULT_RECIPE:
        defaults["steps"] = DEFAULT_STEPS
    return defaults | options


def _require_distinct_names(tasks: Sequence[Task]) -> None:
    names = [task.name for task in tasks]
    for name in names:
        if names.count(name) > 1:
            raise LengthgenError(
                f"two tasks are called `{name}`, so their results could not be told apart",
                "give each task once; `crasp.parse` takes a `name`",
            )


def _default_directory(runs: Sequence[Run]) -> Path:
    """The same for the same study, also when it is run again with more seeds."""
    firsts = [run.settings for run in runs if run.settings.seed == 0]
    digest = hashlib.sha256("".join(each.fingerprint() for each in firsts).encode()).hexdigest()
    names = dict.fromkeys(slug(each.task) for each in firsts)
    return Path("studies", f"{'-'.join(names)[:60]}-{digest[:8]}")
