"""A model on disk: `model.json` and `model.safetensors`."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.files import MEGABYTE, require_within
from lengthgen.core.outputs import note_input, write_atomically
from lengthgen.core.seeds import Stream, integer_seed
from lengthgen.model.base import SequenceModel
from lengthgen.model.blame import blamed
from lengthgen.model.build import build_model, with_weights
from lengthgen.model.config import Config, ModelConfig
from lengthgen.model.registry import Choice, planned_code, reopened_code
from lengthgen.model.transformer import Transformer
from lengthgen.results.record import Record
from lengthgen.results.settings import DEFAULT_ARCH
from lengthgen.results.storage import RESTORE, SETTINGS, StoredFormat, first_difference, other_run

WEIGHTS_FILE = "model.safetensors"
_MAX_WEIGHTS_BYTES = 32_000 * MEGABYTE


class _Manifest(Record):
    config: ModelConfig
    weights_sha256: str
    run: str | None = None
    """The fingerprint of the settings that it was trained with. Version 1 has none."""


MANIFEST = StoredFormat("model.json", _Manifest, version=2, sealed_from=2)


def save_model(model: SequenceModel, directory: Path) -> None:
    """Into the directory of its run."""
    assert isinstance(model.config, ModelConfig)
    run, (weights, digest) = SETTINGS.read(directory).fingerprint(), serialized(model)
    write_atomically(directory / WEIGHTS_FILE, weights)
    MANIFEST.write(directory, _Manifest(config=model.config, weights_sha256=digest, run=run))


def load_model(
    directory: Path,
    device: torch.device,
    *,
    arch: Choice | None = None,
    pe: Choice | None = None,
    planned: bool = False,
) -> SequenceModel:
    """A plug-in has to be named again, unless the running command has `planned` this very run."""
    path = directory / MANIFEST.file_name
    if not MANIFEST.exists_in(directory):
        raise LengthgenError(
            f"{directory} holds no finished model: it has no {path.name}",
            "if its training was interrupted, run that command again",
        )
    manifest, settings = MANIFEST.read(directory), SETTINGS.read(directory)
    config = manifest.config
    difference = first_difference(
        {"model": config.shape.model_dump(), "pe": config.pe, "arch": config.arch},
        settings.model_dump(),
    )
    if difference or manifest.run not in (None, settings.fingerprint()):
        raise other_run(path, difference)
    with located(str(path)):
        code = planned_code(settings) if planned else reopened_code(settings, arch, pe)
    if config.arch == DEFAULT_ARCH and not code.has_plug_in:
        return load_weights(path, config, manifest.weights_sha256).to(device)
    # With the run's own seed, since a model may draw tensors that it does not store.
    with blamed(code, "building the model"):
        model = build_model(config, code, integer_seed(Stream.WEIGHTS, settings.seed))
    with _weights(path, manifest.weights_sha256) as weights:
        model.load_state_dict(weights)
    return model.eval().to(device)


def serialized(model: SequenceModel) -> tuple[bytes, str]:
    """The file of weights, and its SHA-256."""
    weights = safetensors.torch.save(savable(model.state_dict()))
    return weights, hashlib.sha256(weights).hexdigest()


def savable(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Copies, since safetensors takes neither tied weights nor transposed ones."""
    layout = torch.contiguous_format
    return {name: each.to("cpu", copy=True, memory_format=layout) for name, each in tensors.items()}


def load_weights(manifest: Path, config: Config, sha256: str) -> Transformer:
    with _weights(manifest, sha256) as weights:
        return with_weights(config, weights)


@contextmanager
def _weights(manifest: Path, sha256: str) -> Iterator[dict[str, Tensor]]:
    path = manifest.with_name(WEIGHTS_FILE)
    note_input(path)
    try:
        require_within(path.stat().st_size, _MAX_WEIGHTS_BYTES, path)
        weights = path.read_bytes()
    except OSError as error:
        raise LengthgenError(f"cannot read {path}: {error.strerror}", RESTORE) from None
    if hashlib.sha256(weights).hexdigest() != sha256:
        raise LengthgenError(f"{path} was cut short or changed after it was saved", RESTORE)
    try:
        yield safetensors.torch.load(weights)
    except (RuntimeError, safetensors.SafetensorError):
        raise LengthgenError(f"{manifest} does not describe {path}", RESTORE) from None
