"""A run's directory: its settings from the start, and its result once it has finished."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import make_directory, write_atomically
from lengthgen.core.records import RunResult
from lengthgen.core.settings import RunSettings, TaskSpec
from lengthgen.core.storage import StoredFormat
from lengthgen.core.wording import shorten

SETTINGS = StoredFormat("run.json", RunSettings, version=1)
RESULT = StoredFormat("result.json", RunResult, version=1)

_LOCK_FILE, _FAILURE_FILE = ".lock", "error.txt"
_LOCK_WAIT_SECONDS = 3
"""Long enough for the workers of a command that was just killed to notice, and let go."""


def slug(task: TaskSpec) -> str:
    """A name for the task that is safe in any file system."""
    name = "regex" if task.kind == "regex" else Path(task.name).stem
    if task.kind == "catalogue" and task.format != "plain":
        name += f"_{task.format}"
    return re.sub(r"[^A-Za-z0-9_]+", "_", name).strip("_")[:40] or "task"


def run_name(settings: RunSettings) -> str:
    return f"{slug(settings.task)}-{settings.pe}-seed{settings.seed}-{settings.fingerprint()}"


def prepare(directory: Path, settings: RunSettings) -> RunResult | None:
    """Claim the directory for these settings, and return its result if it already has one."""
    make_directory(directory)
    if not SETTINGS.exists_in(directory):
        with locked(directory):
            if not SETTINGS.exists_in(directory):
                _require_no_model(directory)
                SETTINGS.write(directory, settings)
    if difference := _first_difference(SETTINGS.read(directory), settings):
        raise LengthgenError(
            f"{directory} holds a run with other settings: {difference}",
            "choose another `--out`, or delete that directory",
        )
    return RESULT.read(directory) if RESULT.exists_in(directory) else None


@contextmanager
def locked(directory: Path) -> Iterator[None]:
    """Keep other processes out. The system lets go of the lock however its holder dies."""
    lock = FileLock(directory / _LOCK_FILE, timeout=_LOCK_WAIT_SECONDS)
    try:
        lock.acquire()
    except Timeout:
        raise LengthgenError(
            f"another process is training in {directory}", "wait for it, or choose another `--out`"
        ) from None
    except OSError as error:
        raise LengthgenError(f"cannot write in {directory}: {error.strerror}") from None
    try:
        for leftover in directory.glob(".*.partial"):
            leftover.unlink(missing_ok=True)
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


def _require_no_model(directory: Path) -> None:
    for pattern in ("model.json", "*.safetensors", RESULT.file_name):
        for path in directory.glob(pattern):
            raise LengthgenError(f"{path} is not from a run of lengthgen", "choose another `--out`")


def _first_difference(stored: RunSettings, wanted: RunSettings) -> str | None:
    pending = [("", stored.model_dump(), wanted.model_dump())]
    for prefix, old, new in pending:
        for key in old:
            if isinstance(old[key], dict):
                pending.append((f"{prefix}{key}.", old[key], new[key]))
            elif old[key] != new[key]:
                was, now = (shorten(repr(each[key])) for each in (old, new))
                return f"its `{prefix}{key}` is {was}, not {now}"
    return None
