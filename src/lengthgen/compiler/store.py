"""A compiled model on disk: `compiled.json` and `model.safetensors`."""

from pathlib import Path

from lengthgen.compiler.compiled import Compiled, Interface
from lengthgen.core.errors import LengthgenError
from lengthgen.core.outputs import Outputs
from lengthgen.model.config import CompiledConfig
from lengthgen.model.store import WEIGHTS_FILE, load_weights, serialized
from lengthgen.results.record import Record
from lengthgen.results.storage import SETTINGS, StoredFormat, checksum


class _Contents(Record):
    interface: Interface
    config: CompiledConfig
    weights_sha256: str

    def digest(self) -> str:
        # Without defaults, a field that a later version adds leaves old digests valid.
        fields = self.model_dump(
            mode="json", include={*_Contents.model_fields}, exclude_defaults=True
        )
        return checksum(fields)


class _Manifest(_Contents):
    sha256: str
    """Of the rest, since an edited range or vocabulary would give wrong answers in silence."""


MANIFEST = StoredFormat("compiled.json", _Manifest, version=1)


def save_compiled(compiled: Compiled, out: Outputs) -> None:
    if (run := out.directory / SETTINGS.file_name).exists():
        raise LengthgenError(f"{run} belongs to another model", "choose another `--out`")
    weights, digest = serialized(compiled.model)
    contents = _Contents(
        interface=compiled.interface, config=compiled.config, weights_sha256=digest
    )
    manifest = MANIFEST.text(_Manifest(**dict(contents), sha256=contents.digest()))
    out.write({WEIGHTS_FILE: weights, MANIFEST.file_name: manifest})


def load_compiled(directory: Path) -> Compiled:
    manifest, path = MANIFEST.read(directory), directory / MANIFEST.file_name
    if manifest.digest() != manifest.sha256:
        raise LengthgenError(f"{path} was changed after it was saved", "compile again")
    return Compiled(
        load_weights(path, manifest.config, manifest.weights_sha256), manifest.interface
    )
