"""Speaking to Slurm: submitting job arrays through submitit, and reading the queue."""

import io
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

from lengthgen.core.errors import LengthgenError, RunFailedError
from lengthgen.core.extras import import_extra
from lengthgen.core.hardware import DEVICE_VARIABLE
from lengthgen.core.wording import shorten
from lengthgen.experiments.grid import Slurm
from lengthgen.experiments.pool import import_paths
from lengthgen.results.run_directory import describe, note_failure

_JOB_NAME = "lengthgen"
_MOST_REQUEUES = 100
_ATTEMPTS = 5
_MEMORY_FLAGS = {"node": "mem", "cpu": "mem_per_cpu", "gpu": "mem_per_gpu"}
_QUEUE_IS_FULL = re.compile("SubmitJob|temporarily unavailable")
"""As in `QOSMaxSubmitJobPerUserLimit`, and what `sbatch` says at `MaxJobCount`."""

_HIDDEN = ("SLURM_", "SLURMD_", "SRUN_", "SBATCH_", "SQUEUE_", "SUBMITIT_", "CUDA_VISIBLE_DEVICES")
_CONNECTION = ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT")
_SITE_DEFAULTS = ("account", "partition", "qos", "constraint", "reservation", "wckey")


class QueueFullError(RunFailedError):
    """Slurm would take these jobs if fewer were queued."""


class _Job:
    """What a node runs. At its time limit, or when pre-empted, it goes back in the queue."""

    def __call__(self, directory: str) -> None:
        from lengthgen.experiments.worker import train_directory

        try:
            train_directory(Path(directory), lambda report: None)
        except LengthgenError as error:
            note_failure(Path(directory), describe(error))
            raise

    def checkpoint(self, directory: str) -> Any:
        # The trainer saves as it goes, so starting again is resuming.
        return import_extra("submitit.helpers", "slurm").DelayedSubmission(self, directory)


def require_slurm(out: Path) -> None:
    import_extra("submitit", "slurm")
    for command in ("sbatch", "srun", "squeue", "scontrol"):
        if not shutil.which(command):
            raise LengthgenError(
                f"`{command}` was not found, so this is no Slurm cluster", "leave out `--on slurm`"
            )
    if odd := re.search(r"[%\\'\"\x00-\x1f]", str(out.resolve())):
        raise LengthgenError(
            f"Slurm would misread the {odd[0]!r} in {out}", "choose another `--out`"
        )


def submit_array(
    directories: Sequence[Path],
    logs: Path,
    wanted: Slurm,
    *,
    threads: int,
    at_once: int,
    after: Iterable[str],
) -> list[str]:
    """A job for each run. None starts before the arrays or jobs in `after` have ended."""
    executor = import_extra("submitit", "slurm").SlurmExecutor(logs.resolve(), _MOST_REQUEUES)
    executor.update_parameters(
        job_name=_JOB_NAME,
        time=wanted.minutes,
        ntasks_per_node=1,
        cpus_per_task=threads,
        # In some versions `srun` does not inherit this from the job.
        srun_args=[f"--cpus-per-task={threads}"],
        gpus_per_node=wanted.gpus or None,
        gres=wanted.gres,
        array_parallelism=at_once,
        dependency=",".join(f"afterany:{job}" for job in after) or None,
        stderr_to_stdout=True,
        additional_parameters={"requeue": True, "export": "ALL", **_site_settings(wanted)},
        wckey=None,
    )
    if flag := _MEMORY_FLAGS.get(wanted.memory_per):
        executor.update_parameters(**{flag: f"{wanted.memory_gb}G"})

    environment = _clean_environment() | import_paths()
    if not (wanted.gpus or wanted.gres):  # a node may show cards that belong to other jobs
        environment.setdefault(DEVICE_VARIABLE, "cpu")
    try:
        # submitit passes on this process's environment, and prints what `sbatch` complains of.
        with _as_environment(environment), redirect_stderr(io.StringIO()):
            array = executor.map_array(_Job(), [str(each.resolve()) for each in directories])
    except (RuntimeError, OSError) as error:
        for unused in logs.glob("[0-9a-f]" * 32 + ".pkl"):
            unused.unlink()
        kind = QueueFullError if _QUEUE_IS_FULL.search(str(error)) else RunFailedError
        raise kind(
            f"Slurm did not take the jobs: {shorten(str(error).strip(), 400)}",
            "check the `slurm` settings; the same command submits what is left",
        ) from None
    return [job.job_id for job in array]


def queued_jobs() -> dict[str, str]:
    """Our jobs that wait or run, in hidden partitions too, with Slurm's reason for any wait."""
    listing = ["--all", "--array", "--me", f"--name={_JOB_NAME}", "--noheader", "--format=%i %r"]
    return dict(re.findall(r"^(\d\S*) (.*)", _ask("squeue", *listing), re.MULTILINE))


def cluster_limits() -> tuple[int, int]:
    """The most jobs in an array, and the most that the cluster holds for all its users."""
    settings = dict(re.findall(r"^(\w+) *= (\d+)$", _ask("scontrol", "show", "config"), re.M))
    return max(1, int(settings["MaxArraySize"])), int(settings["MaxJobCount"])


def crash_of(job: str, logs: Path) -> str | None:
    """The last line of the traceback, if the job ended in an exception."""
    paths = import_extra("submitit", "slurm").SlurmJob(logs.resolve(), job).paths
    if not (paths.result_pickle.exists() and paths.stdout.exists()):
        return None
    exceptions = re.findall(r"^[\w.]+Error\b.*", paths.stdout.read_text("utf-8", "replace"), re.M)
    return shorten(exceptions[-1], 400) if exceptions else None


def _site_settings(wanted: Slurm) -> dict[str, str]:
    """Many sites have users export `SBATCH_ACCOUNT` and the like. Here those are only defaults."""
    given = wanted.model_dump()
    found = {
        key: given.get(key) or os.environ.get(f"SBATCH_{key.upper()}") for key in _SITE_DEFAULTS
    }
    return {key: value for key, value in found.items() if value}


def _clean_environment() -> dict[str, str]:
    """Without the settings of a job that we run in, which would override those of a new one.

    submitit's own `clean_env` also hides where the cluster is.
    """
    clean = {
        name: value
        for name, value in os.environ.items()
        if name in _CONNECTION or not name.startswith(_HIDDEN)
    }
    if cluster := os.environ.get("SBATCH_CLUSTERS"):
        clean["SLURM_CLUSTERS"] = cluster
    return clean


@contextmanager
def _as_environment(environment: dict[str, str]) -> Iterator[None]:
    def become(target: dict[str, str]) -> None:
        for name in os.environ.keys() - target.keys():
            del os.environ[name]
        os.environ.update(target)

    before = dict(os.environ)
    become(environment)
    try:
        yield
    finally:
        become(before)


def _ask(*command: str) -> str:
    for attempt in range(_ATTEMPTS):
        time.sleep(attempt)
        answer = subprocess.run(
            command, capture_output=True, text=True, check=False, env=_clean_environment()
        )
        if not answer.returncode:
            return answer.stdout
    raise RunFailedError(
        f"Slurm does not answer: {shorten(answer.stderr.strip(), 400)}",
        "any jobs go on, and the same command waits for them again",
    )
