"""The runs of a study or a sweep, and training them on this machine."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from lengthgen.core.errors import LengthgenError, RunFailedError, require_between
from lengthgen.core.wording import spelt
from lengthgen.experiments.pool import train_all, usable_cores
from lengthgen.results.progress import ProgressCallback, RunProgress
from lengthgen.results.records import Setting
from lengthgen.results.run_directory import (
    RESULT,
    RUNS_FOLDER,
    describe,
    note_failure,
    prepare,
    run_name,
)
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task

_FAILURES_SHOWN = 10


@dataclass(frozen=True)
class Run:
    task: Task
    settings: RunSettings
    differences: dict[str, Setting] = field(default_factory=dict)
    """What tells it from other runs of the same task, scheme and seed."""

    @cached_property
    def name(self) -> str:
        return run_name(self.settings)

    def directory(self, out: Path) -> Path:
        return out / RUNS_FOLDER / self.name

    @property
    def is_only_in_memory(self) -> bool:
        """Whether its task is a Python object, which no other process can load."""
        return self.settings.task.kind == "python" and self.settings.task.text is None

    def tell(self, on_progress: ProgressCallback | None, step: int, finished: bool = False) -> None:
        if on_progress:
            name = f"{self.task.name} {spelt(self.differences)}".strip()
            on_progress(RunProgress.of(name, self.settings, step, finished=finished))


def require_workers(workers: int | None) -> None:
    if workers is not None:
        require_between("the number of workers", workers, 1, 1_024)


def workers_to_fill_cores(runs: Sequence[Run]) -> int:
    return max(1, usable_cores() // max(run.settings.threads for run in runs))


def prepare_all(
    runs: Sequence[Run], out: Path, on_progress: ProgressCallback | None
) -> dict[Path, Run]:
    """The unfinished ones, slowest first, which keeps every core busy until near the end."""
    unfinished = []
    for run in runs:
        result = prepare(run.directory(out), run.settings)
        run.task.keep_data(out)
        run.tell(on_progress, result.steps_taken if result else 0, result is not None)
        if result is None:
            unfinished.append(run)
    return {run.directory(out): run for run in sorted(unfinished, key=_cost, reverse=True)}


def train_here(
    unfinished: dict[Path, Run], workers: int, on_progress: ProgressCallback | None
) -> dict[Path, str]:
    """Why each run that failed did so. One failure does not stop the others."""
    failures = {}
    for directory, run in unfinished.items():
        if run.is_only_in_memory:
            from lengthgen.training.loop import carry_out  # loads torch

            try:
                result = carry_out(
                    run.task, run.settings, directory, partial(run.tell, on_progress)
                )
            except RunFailedError as error:
                failures[directory] = describe(error)
            else:
                run.tell(on_progress, result.steps_taken, True)

    portable = [directory for directory, run in unfinished.items() if not run.is_only_in_memory]
    with closing(train_all(portable, workers)) as events:
        for directory, step, cause in events:
            if cause is not None:
                failures[directory] = cause
                note_failure(directory, cause)
            elif step is not None:
                unfinished[directory].tell(on_progress, step)
            else:
                unfinished[directory].tell(on_progress, RESULT.read(directory).steps_taken, True)
    return failures


def failure_of(failures: dict[Path, str], runs: int, note: str = "") -> LengthgenError:
    lines = [f"{directory}: {cause}" for directory, cause in failures.items()]
    lines[_FAILURES_SHOWN:] = ["..."] * (len(lines) > _FAILURES_SHOWN)
    return RunFailedError(
        "\n".join([f"{len(failures)} of {runs} runs did not finish:", *lines, note]).rstrip(),
        "the other runs are kept, and the same command tries these again",
    )


def _cost(run: Run) -> int:
    settings, model = run.settings, run.settings.model
    return settings.training.steps * settings.train_length * model.layers * model.width**2
