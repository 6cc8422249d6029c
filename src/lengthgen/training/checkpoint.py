"""An unfinished run's weights and optimizer state, in one file."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import safetensors
import safetensors.torch
from torch import Tensor

from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import write_atomically
from lengthgen.core.storage import require_version

CHECKPOINT_FILE = "checkpoint.safetensors"
VERSION = 1


class Progress(NamedTuple):
    steps: int
    seconds: float


def save_checkpoint(directory: Path, tensors: Mapping[str, Tensor], progress: Progress) -> None:
    metadata = {"version": VERSION, **progress._asdict()}
    content = safetensors.torch.save(
        {name: tensor.cpu() for name, tensor in tensors.items()},
        {key: str(value) for key, value in metadata.items()},
    )
    write_atomically(directory / CHECKPOINT_FILE, content)


def restore_checkpoint(directory: Path, tensors: Mapping[str, Tensor]) -> Progress:
    """Copy the saved values into `tensors`. Without a checkpoint, nothing has been done yet."""
    path = directory / CHECKPOINT_FILE
    if not path.exists():
        return Progress(0, 0.0)
    try:
        with safetensors.safe_open(path, framework="pt") as file:
            metadata = file.metadata() or {}
            require_version(path, int(metadata["version"]), VERSION)
            for name, tensor in tensors.items():
                tensor.copy_(file.get_tensor(name))
            return Progress(int(metadata["steps"]), float(metadata["seconds"]))
    except (safetensors.SafetensorError, KeyError, ValueError, RuntimeError) as error:
        raise LengthgenError(
            f"{path} is damaged: {error}", "delete it to train this run from the start"
        ) from None
