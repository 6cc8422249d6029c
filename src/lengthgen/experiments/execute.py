"""Executing a plan: training its runs, here or on Slurm, and reporting on them."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, get_args

from lengthgen.core.errors import LengthgenError, RunFailedError, require_between, require_choice
from lengthgen.core.options import Place
from lengthgen.core.outputs import Outputs, make_directory
from lengthgen.core.wording import spelt
from lengthgen.experiments import pool, slurm
from lengthgen.experiments.command_line import keep_sources
from lengthgen.experiments.comparison.fairness import on_equal_terms, with_chosen_rates
from lengthgen.experiments.error_search import search_once
from lengthgen.experiments.grid import Slurm
from lengthgen.experiments.ladder import next_rung
from lengthgen.experiments.plan import Plan, Run
from lengthgen.experiments.slurm_client import require_slurm
from lengthgen.experiments.summary import REPORT_FILES, summarize
from lengthgen.results.comparison import TABLE_FILES
from lengthgen.results.progress import ProgressCallback, RunProgress, StepReport
from lengthgen.results.protocol import PROTOCOL, Protocol, read_protocol
from lengthgen.results.records import Study
from lengthgen.results.run_directory import RESULT, describe, locked, note_failure, prepare

_FAILURES_SHOWN = 10


@dataclass(frozen=True)
class Executor:
    """Where runs train: on Slurm if there is a `job` to ask for, and else on this machine."""

    workers: int | None = None
    job: Slurm | None = None
    detach: bool = False
    on_progress: ProgressCallback | None = None

    def __post_init__(self) -> None:
        if self.workers is not None:
            require_between("the number of workers", self.workers, 1, 1_024)
        if self.detach and self.job is None:
            raise LengthgenError("`--detach` leaves jobs on a cluster", "add `--on slurm`")

    def tell(self, run: Run, step: StepReport | int, finished: bool = False) -> None:
        if self.on_progress:
            name = f"{run.task.name} {spelt(run.differences)}".strip()
            self.on_progress(RunProgress.of(name, run.settings, step, finished=finished))


class Execution(NamedTuple):
    study: Study | None
    """None if no report was written, as when the jobs were left in Slurm's queue."""
    failures: dict[Path, str]
    runs: Sequence[Run]

    def require_success(self, report: str | None = None) -> None:
        if not self.failures:
            return
        lines = [f"{directory}: {cause}" for directory, cause in self.failures.items()]
        if len(lines) > _FAILURES_SHOWN:
            lines[_FAILURES_SHOWN:] = ["..."]
        if self.study:
            lines.append(f"The report has the others: {report or self.study.report}")
        raise RunFailedError(
            "\n".join([f"{len(self.failures)} of {len(self.runs)} runs did not finish:", *lines]),
            "the other runs are kept, and the same command tries these again",
        )


def is_on_slurm(on: Place) -> bool:
    require_choice("place to run", on, get_args(Place))
    return on == "slurm"


def execute(
    plan: Plan, out: Outputs, command: str, executor: Executor, *, in_depth: bool = False
) -> Execution:
    """Train what is unfinished, and report on all that has finished. One failure stops nothing.

    `in_depth` is for a study: its methods are put on equal terms, models that do not fit are
    followed by the next rung of the ladder, all are searched for their shortest errors, and its
    findings keep the plan's order.
    """
    runs, protocol = plan.runs, Protocol(omissions=plan.omissions)
    directory, tasks = out.directory, {run.settings.task: run.task for run in runs}
    out.claim(REPORT_FILES)
    if plan.omissions or len({(run.settings.arch, run.settings.pe) for run in runs}) > 1:
        out.claim([PROTOCOL.file_name, *TABLE_FILES])
    if executor.job:
        if any(run.is_only_in_memory for run in runs):
            raise LengthgenError(
                "a cluster's nodes cannot load an object that is only in this process's memory",
                "put it in a file, and name it as `file.py:name`",
            )
        require_slurm(directory)
    make_directory(directory)
    with locked(directory):
        keep_sources(list(tasks.values()), out)
        if in_depth:
            train = partial(_train, out=out, executor=executor, searches=False)
            runs, choices = with_chosen_rates(on_equal_terms(runs), directory, train)
            protocol |= choices
        if protocol != Protocol():
            out.write({PROTOCOL.file_name: PROTOCOL.text(read_protocol(directory) | protocol)})
        if in_depth:
            trained = climb(runs, out, executor, searches=True)
        else:
            trained = Execution(None, _train(runs, out, executor, searches=False), runs)
    if executor.detach:
        return trained

    if len(trained.failures) == len(trained.runs):
        trained.require_success()
    paths = [run.directory(directory) for run in trained.runs]
    for run, path in zip(trained.runs, paths, strict=True):
        if in_depth and path not in trained.failures:
            search_once(run.task, path, RESULT.read(path))
    try:
        study = summarize(paths, tasks, out, command, protocol, planned=True, in_depth=in_depth)
    except LengthgenError:
        trained.require_success()  # a full disk, say, which they explain better
        raise
    return trained._replace(study=study)


def climb(
    rung: Sequence[Run], out: Outputs, executor: Executor, *, searches: bool = False
) -> Execution:
    """Train these runs, and then each rung of the ladder that is needed. It writes no report."""
    runs, failures, height = list[Run](), dict[Path, str](), 0
    while rung:
        runs += rung
        failures |= _train(rung, out, executor, searches=searches)
        rung, height = next_rung(rung, out.directory, height), height + 1
    return Execution(None, failures, runs)


def _prepare(runs: Sequence[Run], out: Outputs, executor: Executor) -> dict[Path, Run]:
    """The unfinished ones, slowest first, which keeps every core busy until near the end."""
    unfinished = []
    for run in runs:
        result = prepare(run.directory(out.directory), run.settings, overwrite=out.overwrite)
        executor.tell(run, result.steps_taken if result else 0, result is not None)
        if result is None:
            unfinished.append(run)
    unfinished.sort(key=_work, reverse=True)
    return {run.directory(out.directory): run for run in unfinished}


def _work(run: Run) -> int:
    settings, model = run.settings, run.settings.model
    return settings.training.steps * settings.train_length * model.layers * model.width**2


def _train(
    runs: Sequence[Run], out: Outputs, executor: Executor, *, searches: bool
) -> dict[Path, str]:
    """Why each run that failed did so."""
    unfinished, failures, portable = _prepare(runs, out, executor), {}, {}
    for directory, run in unfinished.items():
        if not run.is_only_in_memory:
            portable[directory] = run
        elif cause := _train_in_this_process(run, directory, executor):
            failures[directory] = cause
    if portable:
        failures |= _train_elsewhere(portable, out.directory, executor, searches)
    for directory, cause in failures.items():
        note_failure(directory, cause)
    return failures


def _train_in_this_process(run: Run, directory: Path, executor: Executor) -> str | None:
    from lengthgen.training.loop import train_run  # loads torch

    try:
        result = train_run(run.task, run.settings, directory, partial(executor.tell, run))
    except RunFailedError as error:
        return describe(error)
    executor.tell(run, result.steps_taken, True)
    return None


def _train_elsewhere(
    runs: dict[Path, Run], out: Path, executor: Executor, searches: bool
) -> dict[Path, str]:
    settings = {directory: run.settings for directory, run in runs.items()}
    if executor.job:
        events = slurm.train_all(
            settings, out, executor.job, executor.workers, detach=executor.detach
        )
    else:
        workers = executor.workers or pool.default_workers(list(settings.values()))
        events = pool.train_all(list(runs), workers, searches=searches)
    failures = {}
    with closing(events):
        for directory, step, cause in events:
            if cause is not None:
                failures[directory] = cause
            elif step is not None:
                executor.tell(runs[directory], step)
            else:
                executor.tell(runs[directory], RESULT.read(directory).steps_taken, True)
    return failures
