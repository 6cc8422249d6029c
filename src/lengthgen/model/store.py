"""A model on disk: `model.json` and `model.safetensors`."""

import hashlib
from pathlib import Path

import safetensors.torch
import torch

from lengthgen.core.errors import LengthgenError, located, require_choice
from lengthgen.core.files import MEGABYTE, require_within
from lengthgen.core.options import POSITION_SCHEMES
from lengthgen.core.outputs import write_atomically
from lengthgen.model.config import Config, ModelConfig
from lengthgen.model.transformer import Transformer, with_weights
from lengthgen.results.record import Record
from lengthgen.results.storage import RESTORE, SETTINGS, StoredFormat, first_difference, other_run

WEIGHTS_FILE = "model.safetensors"
_MAX_WEIGHTS_BYTES = 32_000 * MEGABYTE


class _Manifest(Record):
    config: ModelConfig
    weights_sha256: str
    run: str | None = None
    """The fingerprint of the settings that it was trained with. Version 1 has none."""


MANIFEST = StoredFormat("model.json", _Manifest, version=2, sealed_from=2)


def save_model(model: Transformer, directory: Path) -> None:
    """Into the directory of its run."""
    assert isinstance(model.config, ModelConfig)
    run, (weights, digest) = SETTINGS.read(directory).fingerprint(), serialized(model)
    write_atomically(directory / WEIGHTS_FILE, weights)
    MANIFEST.write(directory, _Manifest(config=model.config, weights_sha256=digest, run=run))


def load_model(directory: Path, device: torch.device) -> Transformer:
    path = directory / MANIFEST.file_name
    if not MANIFEST.exists_in(directory):
        raise LengthgenError(
            f"{directory} holds no finished model: it has no {path.name}",
            "if its training was interrupted, run that command again",
        )
    manifest, settings = MANIFEST.read(directory), SETTINGS.read(directory)
    config = manifest.config
    difference = first_difference(
        {"model": config.shape.model_dump(), "pe": config.pe}, settings.model_dump()
    )
    if difference or manifest.run not in (None, settings.fingerprint()):
        raise other_run(path, difference)
    with located(str(path)):
        require_choice("position scheme", config.pe, POSITION_SCHEMES)
    return load_weights(path, config, manifest.weights_sha256).to(device)


def serialized(model: Transformer) -> tuple[bytes, str]:
    """The file of weights, and its SHA-256."""
    weights = safetensors.torch.save({name: t.cpu() for name, t in model.state_dict().items()})
    return weights, hashlib.sha256(weights).hexdigest()


def load_weights(manifest: Path, config: Config, sha256: str) -> Transformer:
    path = manifest.with_name(WEIGHTS_FILE)
    try:
        require_within(path.stat().st_size, _MAX_WEIGHTS_BYTES, path)
        weights = path.read_bytes()
    except OSError as error:
        raise LengthgenError(f"cannot read {path}: {error.strerror}", RESTORE) from None
    if hashlib.sha256(weights).hexdigest() != sha256:
        raise LengthgenError(f"{path} was cut short or changed after it was saved", RESTORE)
    try:
        return with_weights(config, safetensors.torch.load(weights))
    except (RuntimeError, safetensors.SafetensorError):
        raise LengthgenError(f"{manifest} does not describe {path}", RESTORE) from None
