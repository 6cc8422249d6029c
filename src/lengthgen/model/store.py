"""A model on disk: `model.json` and `model.safetensors`."""

import hashlib
from pathlib import Path

import safetensors.torch
import torch

from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import write_atomically
from lengthgen.core.settings import Record
from lengthgen.core.storage import StoredFormat
from lengthgen.model.config import ModelConfig
from lengthgen.model.transformer import Transformer, with_weights

WEIGHTS_FILE = "model.safetensors"


class _Manifest(Record):
    config: ModelConfig
    weights_sha256: str


MANIFEST = StoredFormat("model.json", _Manifest, version=1)


def save_model(model: Transformer, directory: Path) -> None:
    assert isinstance(model.config, ModelConfig)
    weights = safetensors.torch.save({name: t.cpu() for name, t in model.state_dict().items()})
    write_atomically(directory / WEIGHTS_FILE, weights)
    digest = hashlib.sha256(weights).hexdigest()
    MANIFEST.write(directory, _Manifest(config=model.config, weights_sha256=digest))


def load_model(directory: Path, device: torch.device) -> Transformer:
    if not MANIFEST.exists_in(directory):
        raise LengthgenError(
            f"{directory} holds no finished model: it has no {MANIFEST.file_name}",
            "if its training was interrupted, run that command again",
        )
    manifest = MANIFEST.read(directory)
    path = directory / WEIGHTS_FILE
    try:
        weights = path.read_bytes()
    except OSError as error:
        raise LengthgenError(f"cannot read {path}: {error.strerror}") from None
    if hashlib.sha256(weights).hexdigest() != manifest.weights_sha256:
        raise LengthgenError(f"{path} was cut short or changed after it was saved")
    try:
        model = with_weights(manifest.config, safetensors.torch.load(weights))
    except RuntimeError:
        raise LengthgenError(f"{directory / MANIFEST.file_name} does not describe {path}") from None
    return model.to(device)
