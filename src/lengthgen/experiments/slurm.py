"""Training runs as Slurm job arrays, through submitit.

A run's own directory says how it ended. Slurm is only asked which jobs are still in its queue,
which works on clusters that keep no accounts.
"""

import re
import shutil
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from lengthgen.core.errors import LengthgenError, RunFailedError
from lengthgen.core.extras import import_extra
from lengthgen.core.outputs import write_atomically
from lengthgen.core.wording import shorten
from lengthgen.experiments.grid import Slurm
from lengthgen.experiments.plan import Run
from lengthgen.results.run_directory import (
    RESULT,
    describe,
    forget_failure,
    last_failure,
    note_failure,
)

_JOB_NAME, _JOB_FILE, _LOGS_FOLDER = "lengthgen", "job.txt", "slurm"
_JOBS_PER_ARRAY = 1_000
"""Slurm's default limit."""
_MOST_REQUEUES = 100
_SECONDS_BETWEEN_LOOKS = (1, 30)
_PATIENCE = 5
"""How many looks a silent `squeue`, or a file that has yet to reach this machine, may take."""


class _Job:
    """What a node runs. At its time limit, or when pre-empted, it goes back in the queue."""

    def __call__(self, directory: str) -> None:
        from lengthgen.experiments.worker import train_directory

        try:
            train_directory(Path(directory), lambda step: None)
        except LengthgenError as error:
            note_failure(Path(directory), describe(error))
            raise

    def checkpoint(self, directory: str) -> Any:
        # The trainer saves as it goes, so starting again is resuming.
        return import_extra("submitit.helpers", "slurm").DelayedSubmission(self, directory)


def require_slurm(out: Path) -> None:
    import_extra("submitit", "slurm")
    for command in ("sbatch", "srun", "squeue"):
        if not shutil.which(command):
            raise LengthgenError(
                f"`{command}` was not found, so this is no Slurm cluster", "leave out `--on slurm`"
            )
    if odd := re.search(r"[%\\'\"\x00-\x1f]", str(out.resolve())):
        raise LengthgenError(
            f"Slurm would misread the {odd[0]!r} in {out}", "choose another `--out`"
        )


def submit(
    unfinished: Mapping[Path, Run], out: Path, wanted: Slurm, at_once: int
) -> dict[Path, str]:
    """The job of each run. One that is still in the queue is not submitted again."""
    queued = _queue()
    jobs = {path: job for path in unfinished if (job := _job_of(path)) in queued}
    submitit = import_extra("submitit", "slurm")
    for threads in sorted({run.settings.threads for run in unfinished.values()}):
        executor = submitit.SlurmExecutor(out.resolve() / _LOGS_FOLDER, _MOST_REQUEUES)
        executor.update_parameters(
            job_name=_JOB_NAME,
            time=wanted.minutes,
            mem=f"{wanted.memory_gb}G",
            cpus_per_task=threads,
            gpus_per_node=wanted.gpus or None,
            array_parallelism=at_once,
            stderr_to_stdout=True,
            wckey=None,
            **wanted.model_dump(exclude={"minutes", "memory_gb", "gpus"}),
        )
        due = [
            p for p, run in unfinished.items() if run.settings.threads == threads and p not in jobs
        ]
        for first in range(0, len(due), _JOBS_PER_ARRAY):
            paths = due[first : first + _JOBS_PER_ARRAY]
            for path in paths:
                forget_failure(path)
            try:
                array = executor.map_array(_Job(), [str(path.resolve()) for path in paths])
            except (RuntimeError, OSError) as error:
                raise RunFailedError(
                    f"Slurm did not take the jobs: {shorten(str(error).strip(), 400)}",
                    "check the file's `[slurm]` table; the same command submits what is left",
                ) from None
            for path, job in zip(paths, array, strict=True):
                jobs[path] = job.job_id
                write_atomically(path / _JOB_FILE, job.job_id)
    return jobs


def wait_for(
    jobs: Mapping[Path, str],
    runs: Mapping[Path, Run],
    out: Path,
    tell: Callable[[Run, int, bool], None],
) -> dict[Path, str]:
    """Why each run that failed did so."""
    waiting = dict.fromkeys(jobs, _PATIENCE)
    failures = {}
    pause, longest_pause = _SECONDS_BETWEEN_LOOKS
    started = time.monotonic()
    while waiting:
        time.sleep(min(longest_pause, pause + (time.monotonic() - started) / 60))
        queued = _queue()
        for path in list(waiting):
            if RESULT.exists_in(path):
                tell(runs[path], RESULT.read(path).steps_taken, True)
                del waiting[path]
            elif jobs[path] not in queued:
                waiting[path] -= 1
                if (cause := last_failure(path)) or not waiting[path]:
                    failures[path] = cause or (
                        f"its Slurm job {jobs[path]} was cancelled or killed; any log is in "
                        f"{out / _LOGS_FOLDER}"
                    )
                    note_failure(path, failures[path])
                    del waiting[path]
    return failures


def _job_of(directory: Path) -> str:
    with suppress(OSError, ValueError):
        return (directory / _JOB_FILE).read_text()
    return ""


def _queue() -> set[str]:
    command = ["squeue", "--noheader", "--array", "--me", f"--name={_JOB_NAME}", "--format=%i"]
    for attempt in range(_PATIENCE):
        time.sleep(attempt)
        answer = subprocess.run(command, capture_output=True, text=True, check=False)
        if not answer.returncode:
            return set(answer.stdout.split())
    raise RunFailedError(
        f"Slurm does not answer: {shorten(answer.stderr.strip(), 400)}",
        "any jobs go on, and the same command waits for them again",
    )
