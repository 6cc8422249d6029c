"""Trains runs as Slurm jobs, keeping as many in the queue as the cluster takes.

A run's own directory says how it ended. Slurm is only asked which jobs are still in its queue,
which works on clusters that keep no accounts.
"""

import math
import re
import time
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lengthgen.core.errors import LengthgenError, warn
from lengthgen.core.outputs import write_atomically
from lengthgen.experiments.grid import Slurm
from lengthgen.experiments.pool import Event
from lengthgen.experiments.slurm_client import (
    QueueFullError,
    cluster_limits,
    crash_of,
    queued_jobs,
    submit_array,
)
from lengthgen.results.progress import StepReport
from lengthgen.results.run_directory import RESULT, forget_failure, last_failure
from lengthgen.results.settings import RunSettings
from lengthgen.results.training_curve import read_curve

_JOB_FILE, _LOGS_FOLDER = "job.txt", "slurm"
_JOBS_PER_ARRAY, _JOBS_AT_ONCE = 1_000, 256
_SECONDS_BETWEEN_LOOKS = (1, 30)
_SECONDS_TO_HEED_A_REFUSAL = 600
"""The user's other jobs count towards a quota, so room may come back."""
_PATIENCE = 5
"""How many looks a file may take to reach this machine after its job has ended."""
_RUNNING = "None"
"""Slurm's reason for a job that does not wait."""
_STUCK = re.compile("Partition(Time|Node)Limit|PartitionConfig|BadConstraints|PerJob|[Hh]eld")
"""Reasons for a wait that will not end by itself."""


def train_all(
    runs: Mapping[Path, RunSettings],
    out: Path,
    wanted: Slurm,
    workers: int | None,
    *,
    detach: bool,
) -> Generator[Event, None, None]:
    """Train the prepared runs, and tell how each ends. None that is in the queue is sent again.

    With `detach`, this ends once Slurm has been given the last run.
    """
    jobs = _Jobs(runs, out / _LOGS_FOLDER, wanted, workers)
    pause, longest_pause = _SECONDS_BETWEEN_LOOKS
    started = time.monotonic()
    jobs.top_up()
    if detach and jobs.due:
        warn(f"the queue has no room yet for {len(jobs.due):,} runs, so this waits to submit them")
    while jobs.due or (jobs.submitted and not detach):
        time.sleep(min(longest_pause, pause + (time.monotonic() - started) / 60))
        yield from jobs.collect()
        jobs.top_up()


class _Jobs:
    def __init__(
        self, runs: Mapping[Path, RunSettings], logs: Path, wanted: Slurm, workers: int | None
    ) -> None:
        self._runs, self._logs, self._wanted, self._workers = runs, logs, wanted, workers
        per_array, in_all = cluster_limits()
        self._per_array = min(per_array, _JOBS_PER_ARRAY)
        self._most_queued = wanted.max_queued or max(1, in_all // 2)
        self._quota, self._quota_until = 0, -math.inf
        self._queue = queued_jobs()
        self.submitted = {path: job for path in runs if (job := _job_of(path)) in self._queue}
        self.due = dict.fromkeys(path for path in runs if path not in self.submitted)
        self._inherited = set(self.submitted.values())
        self._looks_missed: Counter[str] = Counter()
        self._warned: set[str] = set()

    def top_up(self) -> None:
        while paths := self._next_array():
            for path in paths:
                forget_failure(path)
            try:
                jobs = submit_array(
                    paths,
                    self._logs,
                    self._wanted,
                    threads=self._runs[paths[0]].threads,
                    at_once=self._workers or _JOBS_AT_ONCE,
                    after=self._arrays_ahead(),
                )
            except QueueFullError as refusal:
                # A user cannot read every quota, so it is found by halving.
                self._quota = max(1, len(self._queue) + len(paths) // 2)
                self._quota_until = time.monotonic() + _SECONDS_TO_HEED_A_REFUSAL
                if len(paths) > 1:
                    continue
                if not self._queue:
                    self._warn_once(f"waiting for room in the queue. {refusal.message}")
                return
            for path, job in zip(paths, jobs, strict=True):
                del self.due[path]
                self.submitted[path], self._queue[job] = job, ""
                write_atomically(path / _JOB_FILE, job)

    def _next_array(self) -> list[Path]:
        """Runs that ask for the same, once there is room for enough to keep the workers busy."""
        limit = self._quota if time.monotonic() < self._quota_until else self._most_queued
        room = limit - len(self._queue)
        if not self.due or room < min(self._workers or 1, len(self.due), limit):
            return []
        threads = self._runs[next(iter(self.due))].threads
        alike = (path for path in self.due if self._runs[path].threads == threads)
        return list(islice(alike, min(room, self._per_array)))

    def _arrays_ahead(self) -> list[str]:
        """Slurm limits running jobs array by array, so under `workers` arrays take turns."""
        if self._workers is None:
            return []
        queued = (job for job in self.submitted.values() if job in self._queue)
        return sorted({job.partition("_")[0] for job in queued})

    def collect(self) -> Iterator[Event]:
        self._queue = queued_jobs()
        for path, job in list(self.submitted.items()):
            if RESULT.exists_in(path):
                del self.submitted[path]
                yield Event(path)
            elif job not in self._queue:
                yield from self._ended_without_result(path, job)
            elif self._queue[job] == _RUNNING:
                yield from _progress_of(path)
            elif _STUCK.search(reason := self._queue[job]):
                self._warn_once(
                    f"Slurm will not start some jobs, and gives the reason `{reason}`",
                    "stop them with `scancel --name lengthgen`, and check the `slurm` settings",
                )

    def _ended_without_result(self, path: Path, job: str) -> Iterator[Event]:
        # Over NFS a missing file stays missing for up to a minute, unless its directory is listed.
        with suppress(OSError):
            list(path.iterdir())
        self._looks_missed[job] += 1
        cause = last_failure(path)
        if cause is None and self._looks_missed[job] < _PATIENCE:
            return
        del self.submitted[path]
        if cause:
            yield Event(path, error=cause)
        elif (crash := crash_of(job, self._logs)) is None:
            gone = f"its Slurm job {job} was cancelled or killed; any log is in {self._logs}"
            yield Event(path, error=gone)
        elif job in self._inherited:  # perhaps from a version whose job this one cannot load
            self.due[path] = None
        else:
            yield Event(path, error=f"its Slurm job {job} raised {crash}; see {self._logs}")

    def _warn_once(self, message: str, remedy: str | None = None) -> None:
        if message not in self._warned:
            self._warned.add(message)
            warn(message, remedy)


def _progress_of(directory: Path) -> Iterator[Event]:
    """As of the run's last checkpoint."""
    with suppress(LengthgenError):  # over NFS, a file that is being replaced can be stale
        if curve := read_curve(directory):
            yield Event(directory, StepReport(curve[-1].step, curve[-1].loss, curve[-1].accuracy))


def _job_of(directory: Path) -> str:
    with suppress(OSError, ValueError):
        return (directory / _JOB_FILE).read_text()
    return ""
