"""A model on disk: `model.json` and `model.safetensors`."""

import hashlib
from pathlib import Path

import safetensors.torch
import torch

from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import write_atomically
from lengthgen.core.settings import Record
from lengthgen.core.storage import StoredFormat
from lengthgen.model.config import Config, ModelConfig
from lengthgen.model.transformer import Transformer, with_weights

WEIGHTS_FILE = "model.safetensors"


class _Manifest(Record):
    config: ModelConfig
    weights_sha256: str


MANIFEST = StoredFormat("model.json", _Manifest, version=1)


def save_model(model: Transformer, directory: Path) -> None:
    assert isinstance(model.config, ModelConfig)
    digest = save_weights(model, directory)
    MANIFEST.write(directory, _Manifest(config=model.config, weights_sha256=digest))


def load_model(directory: Path, device: torch.device) -> Transformer:
    if not MANIFEST.exists_in(directory):
        raise LengthgenError(
            f"{directory} holds no finished model: it has no {MANIFEST.file_name}",
            "if its training was interrupted, run that command again",
        )
    manifest = MANIFEST.read(directory)
    described_in = directory / MANIFEST.file_name
    return load_weights(described_in, manifest.config, manifest.weights_sha256).to(device)


def save_weights(model: Transformer, directory: Path) -> str:
    """Returns the file's SHA-256."""
    weights = safetensors.torch.save({name: t.cpu() for name, t in model.state_dict().items()})
    write_atomically(directory / WEIGHTS_FILE, weights)
    return hashlib.sha256(weights).hexdigest()


def load_weights(manifest: Path, config: Config, sha256: str) -> Transformer:
    path = manifest.with_name(WEIGHTS_FILE)
    try:
        weights = path.read_bytes()
    except OSError as error:
        raise LengthgenError(f"cannot read {path}: {error.strerror}") from None
    if hashlib.sha256(weights).hexdigest() != sha256:
        raise LengthgenError(f"{path} was cut short or changed after it was saved")
    try:
        return with_weights(config, safetensors.torch.load(weights))
    except RuntimeError:
        raise LengthgenError(f"{manifest} does not describe {path}") from None
