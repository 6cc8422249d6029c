"""An unfinished run's weights and optimizer state, in one file."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import safetensors
import safetensors.torch
from torch import Tensor, uint8

from lengthgen.core.errors import LengthgenError
from lengthgen.core.outputs import write_atomically
from lengthgen.model.store import savable
from lengthgen.results.storage import SETTINGS, checksum, require_version

CHECKPOINT_FILE = "checkpoint.safetensors"
VERSION = 2


class Progress(NamedTuple):
    steps: int = 0
    seconds: float = 0.0
    backend: str | None = None
    losses: int = 0
    summed_loss: float = 0.0
    """These two are of the steps since the curve's last point."""


def save_checkpoint(directory: Path, tensors: Mapping[str, Tensor], progress: Progress) -> None:
    run = SETTINGS.read(directory).fingerprint()
    fields = {"version": VERSION, "run": run, **progress._asdict()}
    metadata = {key: str(value) for key, value in fields.items()}
    saved = savable(tensors)
    content = safetensors.torch.save(saved, metadata | {"sha256": _checksum(metadata, saved)})
    write_atomically(directory / CHECKPOINT_FILE, content)


def read_progress(directory: Path) -> Progress:
    """Without a checkpoint, nothing has been done yet."""
    path = directory / CHECKPOINT_FILE
    if not path.exists():
        return Progress()
    with _opened(path) as (_, metadata):
        return Progress(
            int(metadata["steps"]),
            float(metadata["seconds"]),
            metadata.get("backend", "autograd"),  # the only one before checkpoints named theirs
            int(metadata.get("losses", 0)),
            float(metadata.get("summed_loss", 0)),
        )


def restore_checkpoint(directory: Path, tensors: Mapping[str, Tensor]) -> Progress:
    """Copy the saved values into `tensors`."""
    path, progress = directory / CHECKPOINT_FILE, read_progress(directory)
    if not path.exists():
        return progress
    with _opened(path) as (file, metadata):
        names = file.keys()
        saved = {name: file.get_tensor(name) for name in names}

    settings = SETTINGS.read(directory)
    sealed = metadata["version"] != "1" or "sha256" in metadata
    if sealed and metadata.pop("sha256", None) != _checksum(metadata, saved):
        raise _refusal(path, "was changed after it was saved")
    of_another_run = sealed and metadata.get("run") != settings.fingerprint()
    if of_another_run or _forms(saved) != _forms(tensors):
        raise _refusal(path, f"is not from the run that {SETTINGS.file_name} describes")
    if not (0 <= progress.steps <= settings.training.steps and math.isfinite(progress.seconds)):
        raise _refusal(
            path, f"is at step {progress.steps} after {progress.seconds} s, which cannot be"
        )
    for name, tensor in tensors.items():
        tensor.copy_(saved[name])
    return progress


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, dict[str, str]]]:
    try:
        with safetensors.safe_open(path, framework="pt") as file:
            metadata = file.metadata() or {}
            require_version(path, int(metadata["version"]), VERSION)
            yield file, metadata
    except (safetensors.SafetensorError, OSError, KeyError, ValueError, RuntimeError) as error:
        raise _refusal(path, f"is damaged, or cut short: {error}") from None


def _refusal(path: Path, cause: str) -> LengthgenError:
    return LengthgenError(f"{path} {cause}", "delete it to train this run from the start")


def _forms(tensors: Mapping[str, Tensor]) -> dict[str, str]:
    return {name: f"{each.dtype} {list(each.shape)}" for name, each in tensors.items()}


def _checksum(metadata: Mapping[str, str], tensors: Mapping[str, Tensor]) -> str:
    values = {
        name: hashlib.sha256(each.flatten().view(uint8).numpy().data).hexdigest()
        for name, each in tensors.items()
    }
    return checksum({"metadata": metadata, "values": values})
