"""A run's directory: its settings from the start, and its result once it has finished."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import Context
from pathlib import Path

from filelock import FileLock, Timeout

from lengthgen.core.errors import LengthgenError
from lengthgen.core.outputs import Outputs, make_directory, remove_partial_files, write_atomically
from lengthgen.core.wording import shorten
from lengthgen.results.migrations import unsealed_result_adds_up
from lengthgen.results.records import RunResult
from lengthgen.results.settings import DEFAULT_ARCH, RunSettings
from lengthgen.results.storage import RESTORE, StoredFormat, first_difference, other_run
from lengthgen.results.storage import SETTINGS as SETTINGS
from lengthgen.results.task_spec import TaskSpec
from lengthgen.results.training_curve import CURVE


class _ResultFormat(StoredFormat[RunResult]):
    def read(self, directory: Path) -> RunResult:
        (result, sealed), path = self.read_with_seal(directory), directory / self.file_name
        settings = SETTINGS.read(directory)
        if result.settings != settings:
            difference = first_difference(result.settings.model_dump(), settings.model_dump())
            raise other_run(path, difference)
        if not (sealed or unsealed_result_adds_up(result)):
            raise LengthgenError(
                f"{path} was changed after it was saved: its counts do not add up", RESTORE
            )
        return result


RESULT = _ResultFormat("result.json", RunResult, version=3, sealed_from=2)

RUNS_FOLDER = "runs"
_LOCK_FILE, _FAILURE_FILE = ".lock", "error.txt"
RUN_FILES = (
    RESULT.file_name,
    "compiled.json",
    "model.json",
    "model.safetensors",
    "checkpoint.safetensors",
    CURVE.file_name,
    "falsify.json",
    "job.txt",
    _FAILURE_FILE,
)
"""The names that a run takes for itself beside its settings, whether or not it writes them."""
_LOCK_WAIT_SECONDS = 3
"""Long enough for the workers of a command that was just killed to notice, and let go."""


def slug(task: TaskSpec) -> str:
    """A name for the task that is safe in any file system."""
    name = "regex" if task.kind == "regex" else Path(task.name).stem
    if task.kind == "catalogue" and task.format != "plain":
        name += f"_{task.format}"
    return _safe(name) or "task"


def _safe(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "_", name).strip("_")[:40]


def run_name(settings: RunSettings) -> str:
    parts = [slug(settings.task), _safe(settings.pe.rpartition(":")[2])]
    if settings.arch != DEFAULT_ARCH:
        parts.insert(1, _safe(settings.arch.rpartition(":")[2]))
    return "-".join([*parts, f"seed{settings.seed}", settings.fingerprint()])


def prepare(directory: Path, settings: RunSettings, *, overwrite: bool = False) -> RunResult | None:
    """Claim the directory for these settings, and return its result if it already has one."""
    make_directory(directory)
    if not SETTINGS.exists_in(directory) or (overwrite and not _holds(directory, settings)):
        with locked(directory):
            if overwrite or not SETTINGS.exists_in(directory):
                Outputs(directory, overwrite).clear(_taken_names(directory))
                SETTINGS.write(directory, settings)
    if difference := first_difference(SETTINGS.read(directory).model_dump(), settings.model_dump()):
        raise LengthgenError(
            f"{directory} holds a run with other settings: {difference}",
            "choose another `--out`, or add `--overwrite` to replace it",
        )
    return RESULT.read(directory) if RESULT.exists_in(directory) else None


def _holds(directory: Path, settings: RunSettings) -> bool:
    with suppress(LengthgenError):
        # In a context of its own: a run that is to be replaced is no input of the command.
        return Context().run(SETTINGS.read, directory) == settings
    return False


def _taken_names(directory: Path) -> list[str]:
    """The settings come last, so that a crash leaves no file of a run without them."""
    return [name for name in (*RUN_FILES, SETTINGS.file_name) if os.path.lexists(directory / name)]


@contextmanager
def locked(directory: Path) -> Iterator[None]:
    """Keep other processes out. The system lets go of the lock however its holder dies."""
    path = directory / _LOCK_FILE
    if path.is_symlink() or (path.exists() and path.stat().st_size):  # locking would empty it
        raise LengthgenError(f"{path} is not a lock of lengthgen", "choose another `--out`")
    lock = FileLock(path, timeout=_LOCK_WAIT_SECONDS)
    try:
        lock.acquire()
    except Timeout:
        raise LengthgenError(
            f"another process is training in {directory}", "wait for it, or choose another `--out`"
        ) from None
    except OSError as error:
        raise LengthgenError(f"cannot write in {directory}: {error.strerror}") from None
    try:
        remove_partial_files(directory)
        yield
    finally:
        lock.release()


def describe(error: LengthgenError) -> str:
    place = f"{error.span}: " if error.span else ""
    return place + "; ".join(filter(None, [error.message, error.remedy]))


def note_failure(directory: Path, cause: str) -> None:
    """For reports, and for a sweep on another machine. The cause may be a full disk."""
    with suppress(LengthgenError):
        write_atomically(directory / _FAILURE_FILE, cause)


def last_failure(directory: Path) -> str | None:
    with suppress(OSError):
        return shorten((directory / _FAILURE_FILE).read_text("utf-8", "replace"), 1_000)
    return None


def forget_failure(directory: Path) -> None:
    (directory / _FAILURE_FILE).unlink(missing_ok=True)
