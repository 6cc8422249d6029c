"""The one copy of a file's examples that a study or a model keeps. Its runs hold only a digest."""

import json
from collections.abc import Sequence
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import MEGABYTE, require_within
from lengthgen.core.outputs import make_directory, note_input, write_atomically
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.results.storage import require_version
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.sources.examples import files
from lengthgen.task.sources.examples.dataset import Dataset, dataset_of
from lengthgen.task.sources.examples.tokens import NUMBER, Sequences

VERSION = 1
SUFFIX = ".examples"
SUFFIXES = (*files.SUFFIXES, SUFFIX)
MAX_COPY_BYTES = 1_000 * MEGABYTE
"""Room for the most tokens and examples that a file may have."""
_SIDES = ("prompts", "answers")


def read_dataset(path: Path, alphabet: Sequence[str] | None) -> Dataset:
    if path.suffix.lower() != SUFFIX:
        return dataset_of(files.read_rows(path), alphabet)
    data = _load(path)
    if alphabet is not None and tuple(alphabet) != data.prompts.vocabulary.tokens:
        raise LengthgenError(f"{path} has its own alphabet", "leave out `--alphabet`")
    return data


def dataset_for(spec: TaskSpec, near: Path | None) -> Dataset:
    """The examples that a spec stands for: from a copy kept for `near`, or else from their file."""
    if spec.digest is None:
        return read_dataset(Path(spec.name), spec.alphabet)
    # A run of a study lies two folders below the study's copy.
    folders = [near, *near.resolve().parents[1:2]] if near else []
    copies = (_copy_in(folder, spec.digest) for folder in folders)
    path = next(filter(Path.is_file, copies), Path(spec.name))
    if not path.is_file():
        raise LengthgenError(
            f"this was made from the examples in {path}, and there is no such file",
            "go to the directory where it was made, or put the file back",
        )
    data = read_dataset(path, spec.alphabet)
    if data.digest != spec.digest:
        raise LengthgenError(
            f"{path} has changed: it no longer holds the examples that this was made from",
            "put the old file back, or train again on the new one",
        )
    return data


def is_still_in_its_file(spec: TaskSpec) -> bool:
    try:
        dataset_for(spec, None)
    except LengthgenError:
        return False
    return True


def keep(data: Dataset, directory: Path) -> Path:
    path = _copy_in(directory, data.digest)
    if not path.is_file():
        sides = dict(zip(_SIDES, (data.prompts, data.answers), strict=True))
        outline: dict[str, object] = {
            "version": VERSION,
            "kind": data.kind,
            "repeats": data.repeats,
        }
        outline |= {name: side.vocabulary.tokens for name, side in sides.items()}
        arrays = {name: side.numbers for name, side in sides.items()}
        sizes = {f"{name}.sizes": side.sizes for name, side in sides.items()}
        make_directory(path.parent)
        metadata = {"lengthgen": json.dumps(outline | {"digest": data.digest})}
        write_atomically(path, save({**arrays, **sizes}, metadata))
    return path


def _copy_in(directory: Path, digest: str) -> Path:
    return directory / "tasks" / f"{digest}{SUFFIX}"


def _load(path: Path) -> Dataset:
    remedy = "delete it, and the file that it was copied from is read instead"
    note_input(path)
    try:
        require_within(path.stat().st_size, MAX_COPY_BYTES, path)
        with safe_open(path, "numpy") as file:
            outline = json.loads(file.metadata()["lengthgen"])
            require_version(path, outline["version"], VERSION)
            prompts, answers = (
                Sequences(
                    Vocabulary(outline[name]),
                    file.get_tensor(name).view(NUMBER),
                    file.get_tensor(f"{name}.sizes"),
                )
                for name in _SIDES
            )
        data = Dataset(outline["kind"], prompts, answers, int(outline["repeats"]))
        if data.digest == outline["digest"]:
            return data
    except OSError as error:
        raise LengthgenError(f"cannot read {path}: {error.strerror or error}") from None
    except (
        SafetensorError,
        KeyError,
        OverflowError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise LengthgenError(f"{path} is damaged: {error}", remedy) from None
    raise LengthgenError(f"{path} is damaged: its examples do not match its digest", remedy)
