"""The one copy of a data set that a study or a model keeps. Its runs hold only a digest."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import MEGABYTE, require_within
from lengthgen.core.outputs import make_directory, note_input, write_atomically
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.results.data_spec import DataSpec
from lengthgen.results.storage import require_version
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.sources.examples.dataset import Dataset, Origin, dataset_of
from lengthgen.task.sources.examples.reading import read_examples
from lengthgen.task.sources.examples.rows import place_of
from lengthgen.task.sources.examples.sequences import NUMBER, Sequences
from lengthgen.task.sources.examples.splits import Split

VERSION = 2
"""Version 1 had no split, no other length than the prompt's, and no labels at each position."""
SUFFIX = ".examples"
MAX_COPY_BYTES = 1_200 * MEGABYTE
"""Room for the most tokens, examples and splits that a data set may have."""
_SIDES = ("prompts", "answers")


def read_dataset(path: Path, alphabet: Sequence[str] | None, options: DataSpec | None) -> Dataset:
    if path.suffix.lower() != SUFFIX:
        rows, roles = read_examples(path, options or DataSpec())
        return dataset_of(rows, alphabet, options, roles)
    if options:
        flag = next(iter(options.options())).replace("_", "-")
        raise LengthgenError(f"{path} has its own tokens and split", f"leave out `--{flag}`")
    data = _load(path)
    if alphabet is not None and tuple(alphabet) != data.prompts.vocabulary.tokens:
        raise LengthgenError(f"{path} has its own alphabet", "leave out `--alphabet`")
    return data


def dataset_for(spec: TaskSpec, near: Path | None) -> Dataset:
    """The examples that a spec stands for: from a copy kept for `near`, or else from their file."""
    path = Path(spec.name)
    if spec.digest is None:
        return read_dataset(path, spec.alphabet, spec.data)
    # A run of a study lies two folders below the study's copy.
    folders = [near, *near.resolve().parents[1:2]] if near else []
    copies = (_copy_in(folder, spec.digest) for folder in folders)
    if copy := next(filter(Path.is_file, copies), None):
        path, data = copy, _load(copy)
    elif path.exists():
        data = read_dataset(path, spec.alphabet, spec.data)
    else:
        raise LengthgenError(
            f"this was made from the examples in {path}, and there is no such file",
            "go to the directory where it was made, or put the file back",
        )
    if data.digest != spec.digest and data.split and spec.data is None:
        data = data.without_split()  # runs of version 0.1 ignored a `split` column
    if data.digest != spec.digest:
        raise LengthgenError(
            f"{path} has changed: it no longer holds the examples that this was made from",
            "put the old file back, or train again on the new one",
        )
    return data


def is_still_in_its_file(spec: TaskSpec) -> bool:
    try:
        return read_dataset(Path(spec.name), spec.alphabet, spec.data).digest == spec.digest
    except LengthgenError:
        return False


def keep(data: Dataset, directory: Path) -> Path:
    path = _copy_in(directory, data.digest)
    if path.is_file():
        return path
    outline: dict[str, Any] = {"version": VERSION, "digest": data.digest}
    outline |= {name: getattr(data, name) for name in ("kind", "repeats", "length_of", "tagged")}
    arrays: dict[str, Any] = {}
    for name, side in zip(_SIDES, (data.prompts, data.answers), strict=True):
        outline[name] = side.vocabulary.tokens
        arrays |= {name: side.numbers, f"{name}.sizes": side.sizes}
    if data.length_of != "prompt":
        arrays["lengths"] = data.lengths
    if data.split:
        outline["roles"], arrays["members"] = data.split.roles, data.split.members
    if data.origin:
        outline |= {"files": data.origin.files, "columns": data.origin.columns}
        arrays["places"] = data.origin.places
    make_directory(path.parent)
    write_atomically(path, save(arrays, {"lengthgen": json.dumps(outline)}))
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
            data = _dataset_in(file, outline)
        if data.digest == outline["digest"]:
            return data
    except OSError as error:
        raise LengthgenError(f"cannot read {path}: {error.strerror or error}") from None
    except (
        SafetensorError,
        LookupError,
        OverflowError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise LengthgenError(f"{path} is damaged: {error}", remedy) from None
    raise LengthgenError(f"{path} is damaged: its examples do not match its digest", remedy)


def _dataset_in(file: Any, outline: dict[str, Any]) -> Dataset:
    prompts, answers = (
        Sequences(
            Vocabulary(outline[name]),
            file.get_tensor(name).view(NUMBER),
            file.get_tensor(f"{name}.sizes"),
        )
        for name in _SIDES
    )
    data = Dataset(outline["kind"], prompts, answers, int(outline["repeats"]), prompts.sizes)
    if outline["version"] == 1:
        return replace(data, tagged=False)
    data = replace(data, tagged=outline["tagged"], length_of=str(outline["length_of"]))
    if data.length_of != "prompt":
        data = replace(data, lengths=file.get_tensor("lengths"))
    if "roles" in outline:
        data = replace(data, split=Split(outline["roles"], file.get_tensor("members")))
    if "files" in outline:
        places = file.get_tensor("places").reshape(len(data))
        for extreme in (places.min(), places.max()):  # the digest does not cover these
            place_of(outline["files"], int(extreme))
        data = replace(data, origin=Origin(outline["files"], places, outline["columns"]))
    return data
