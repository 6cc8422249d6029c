"""An unfinished run's weights and optimizer state, in one file."""

import hashlib
import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import safetensors
import safetensors.torch
from torch import Tensor, uint8

from lengthgen.core.errors import LengthgenError
from lengthgen.core.outputs import write_atomically
from lengthgen.results.storage import SETTINGS, checksum, require_version

CHECKPOINT_FILE = "checkpoint.safetensors"
VERSION = 2


class Progress(NamedTuple):
    steps: int
    seconds: float


def save_checkpoint(directory: Path, tensors: Mapping[str, Tensor], progress: Progress) -> None:
    run = SETTINGS.read(directory).fingerprint()
    fields = {"version": VERSION, "run": run, **progress._asdict()}
    metadata = {key: str(value) for key, value in fields.items()}
    saved = {name: tensor.cpu() for name, tensor in tensors.items()}
    content = safetensors.torch.save(saved, metadata | {"sha256": _checksum(metadata, saved)})
    write_atomically(directory / CHECKPOINT_FILE, content)


def restore_checkpoint(directory: Path, tensors: Mapping[str, Tensor]) -> Progress:
    """Copy the saved values into `tensors`. Without a checkpoint, nothing has been done yet."""
    path = directory / CHECKPOINT_FILE
    if not path.exists():
        return Progress(0, 0.0)

    def refusal(cause: str) -> LengthgenError:
        return LengthgenError(f"{path} {cause}", "delete it to train this run from the start")

    try:
        with safetensors.safe_open(path, framework="pt") as file:
            metadata, names = file.metadata() or {}, file.keys()
            require_version(path, int(metadata["version"]), VERSION)
            saved = {name: file.get_tensor(name) for name in names}
        progress = Progress(int(metadata["steps"]), float(metadata["seconds"]))
    except (safetensors.SafetensorError, OSError, KeyError, ValueError, RuntimeError) as error:
        raise refusal(f"is damaged, or cut short: {error}") from None

    settings = SETTINGS.read(directory)
    sealed = metadata["version"] != "1" or "sha256" in metadata
    if sealed and metadata.pop("sha256", None) != _checksum(metadata, saved):
        raise refusal("was changed after it was saved")
    of_another_run = sealed and metadata.get("run") != settings.fingerprint()
    if of_another_run or _forms(saved) != _forms(tensors):
        raise refusal(f"is not from the run that {SETTINGS.file_name} describes")
    if not (0 <= progress.steps <= settings.training.steps and math.isfinite(progress.seconds)):
        raise refusal(f"is at step {progress.steps} after {progress.seconds} s, which cannot be")
    for name, tensor in tensors.items():
        tensor.copy_(saved[name])
    return progress


def _forms(tensors: Mapping[str, Tensor]) -> dict[str, str]:
    return {name: f"{each.dtype} {list(each.shape)}" for name, each in tensors.items()}


def _checksum(metadata: Mapping[str, str], tensors: Mapping[str, Tensor]) -> str:
    values = {
        name: hashlib.sha256(each.flatten().view(uint8).numpy().data).hexdigest()
        for name, each in tensors.items()
    }
    return checksum({"metadata": metadata, "values": values})
