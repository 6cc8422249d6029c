"""A compiled model on disk: `compiled.json` and `model.safetensors`."""

from pathlib import Path

from lengthgen.compiler.compiled import Compiled, Interface
from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import make_directory
from lengthgen.model.config import CompiledConfig
from lengthgen.model.store import load_weights, save_weights
from lengthgen.results.record import Record
from lengthgen.results.storage import StoredFormat, checksum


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


def save_compiled(compiled: Compiled, directory: Path) -> None:
    """Replaces an earlier compiled model, and nothing else."""
    make_directory(directory)
    if not MANIFEST.exists_in(directory):
        for path in (*directory.glob("*.safetensors"), *directory.glob("run.json")):
            raise LengthgenError(f"{path} belongs to another model", "choose another `--out`")
    weights = save_weights(compiled.model, directory)
    contents = _Contents(
        interface=compiled.interface, config=compiled.config, weights_sha256=weights
    )
    MANIFEST.write(directory, _Manifest(**dict(contents), sha256=contents.digest()))


def load_compiled(directory: Path) -> Compiled:
    manifest, path = MANIFEST.read(directory), directory / MANIFEST.file_name
    if manifest.digest() != manifest.sha256:
        raise LengthgenError(f"{path} was changed after it was saved", "compile again")
    return Compiled(
        load_weights(path, manifest.config, manifest.weights_sha256), manifest.interface
    )
