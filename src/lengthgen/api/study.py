"""Predict, train and report."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lengthgen.api.arguments import position_schemes
from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.model_options import ModelOptions, TrainingOptions
from lengthgen.core.options import ReadAt
from lengthgen.core.vocabulary import Word
from lengthgen.experiments.command_line import keep_sources, study_command
from lengthgen.experiments.error_search import SEEDS_SEARCHED, search_once
from lengthgen.experiments.execute import (
    Run,
    failure_of,
    prepare_all,
    require_workers,
    train_here,
    workers_to_fill_cores,
)
from lengthgen.experiments.findings import finding, write_study
from lengthgen.results.progress import ProgressCallback
from lengthgen.results.records import Study
from lengthgen.results.run_directory import RESULT, slug
from lengthgen.task.base import Task
from lengthgen.task.resolve import TaskLike, resolve_all
from lengthgen.training.settings import Choices, plan_run
from lengthgen.verdicts.ideal_learner import ideal_learner
from lengthgen.verdicts.verdict import verdict_on_run

DEFAULT_TASKS = ("binary_majority", "parity")
DEFAULT_TRAIN_LENGTH, DEFAULT_STEPS = 10, 2_000
"""For the default tasks only: so short that a small model fits parity in seconds."""
MAX_SEEDS = 100


def study(
    *tasks: TaskLike,
    regex: str | Sequence[str] = (),
    alphabet: Word | None = None,
    format: str | None = None,
    read_at: ReadAt | None = None,
    inputs: str | None = None,
    pe: str | Sequence[str] | None = None,
    seeds: int = 3,
    recipe: str = "fast",
    train_length: int | None = None,
    test_length: int | None = None,
    steps: int | None = None,
    examples: int | None = None,
    threads: int = 1,
    workers: int | None = None,
    model: ModelOptions | None = None,
    training: TrainingOptions | None = None,
    out: str | os.PathLike[str] | None = None,
    on_progress: ProgressCallback | None = None,
) -> Study:
    """For each task and position scheme, predict, train `seeds` models and compare.

    Writes `report.html` and `results.csv` into `out`. Called again, it resumes unfinished runs
    and reuses finished ones. Without tasks it studies `binary_majority` and `parity`.
    """
    require_between("the number of seeds", seeds, 1, MAX_SEEDS)
    require_workers(workers)
    if not tasks and not (isinstance(regex, str) or regex):
        tasks = DEFAULT_TASKS
        train_length = DEFAULT_TRAIN_LENGTH if train_length is None else train_length
        steps = DEFAULT_STEPS if steps is None and recipe == "fast" else steps
    chosen = resolve_all(
        tasks, regex, alphabet=alphabet, format=format, read_at=read_at, inputs=inputs
    )
    schemes = position_schemes(_shared_scheme(chosen) if pe is None else pe)
    choices = Choices(recipe, train_length, test_length, steps, examples, threads, model, training)
    own_choices = {task.name: _choices_for(task, chosen, choices) for task in chosen}
    cells = [
        [Run(task, plan_run(task, scheme, seed, own_choices[task.name])) for seed in range(seeds)]
        for task in chosen
        for scheme in schemes
    ]
    runs = [run for cell in cells for run in cell]
    _require_comparable(chosen, runs)
    verdicts = [verdict_on_run(cell[0].task, cell[0].settings) for cell in cells]

    directory = _default_directory(cells) if out is None else Path(out)
    workers = workers or workers_to_fill_cores(runs)
    if failures := train_here(prepare_all(runs, directory, on_progress), workers, on_progress):
        raise failure_of(failures, len(runs))

    for run in runs:
        if run.settings.seed < SEEDS_SEARCHED:
            search_once(run.task, run.directory(directory), RESULT.read(run.directory(directory)))

    files = keep_sources(chosen, directory)
    findings = [
        finding(
            verdict,
            [RESULT.read(run.directory(directory)) for run in cell],
            study_command([cell[0].task], [verdict.pe], seeds, own_choices[verdict.task], files),
            ideal_learner(cell[0].task, cell[0].settings, verdict),
        )
        for verdict, cell in zip(verdicts, cells, strict=True)
    ]
    return write_study(findings, study_command(chosen, schemes, seeds, choices, files), directory)


def _shared_scheme(tasks: Sequence[Task]) -> str:
    """One scheme for all, so that the tasks can be compared."""
    usual = {task.usual_pe for task in tasks}
    return next(scheme for scheme in ("learned", "hard_alibi", "none") if scheme in usual)


def _choices_for(task: Task, tasks: Sequence[Task], choices: Choices) -> Choices:
    """Formats of one task share the shortest of their training lengths, to be comparable."""
    shortest = min(other.train_length for other in tasks if other.spec.name == task.spec.name)
    if choices.train_length is None and shortest != task.train_length:
        return replace(choices, train_length=shortest)
    return choices


def _require_comparable(tasks: Sequence[Task], runs: Sequence[Run]) -> None:
    names = [task.name for task in tasks]
    for name in names:
        if names.count(name) > 1:
            raise LengthgenError(
                f"two tasks are called `{name}`, so their results could not be told apart",
                "give each task once; `crasp.parse` takes a `name`",
            )
    if any(run.settings.test_length == run.settings.train_length for run in runs):
        raise LengthgenError(
            "a study needs a test length above the training length", "raise `--test-length`"
        )


def _default_directory(cells: Sequence[Sequence[Run]]) -> Path:
    """The same for the same study, also when it is run again with more seeds."""
    firsts = [cell[0].settings for cell in cells]
    digest = hashlib.sha256("".join(each.fingerprint() for each in firsts).encode()).hexdigest()
    names = dict.fromkeys(slug(each.task) for each in firsts)
    return Path("studies", f"{'-'.join(names)[:60]}-{digest[:8]}")
