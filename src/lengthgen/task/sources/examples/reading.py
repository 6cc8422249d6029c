"""From a file or a folder, and any test files, to all their rows."""

from collections import Counter
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lengthgen.core.errors import LengthgenError
from lengthgen.results.data_spec import DataSpec
from lengthgen.task.sources.examples import files
from lengthgen.task.sources.examples.columns import COUNTED
from lengthgen.task.sources.examples.readers import read_file
from lengthgen.task.sources.examples.readers.base import DataFile
from lengthgen.task.sources.examples.rows import NO_LENGTH, Rows
from lengthgen.task.sources.examples.splits import MAX_SPLITS, TRAIN, Role, role_in, roles_of


class Read(NamedTuple):
    rows: Rows
    roles: Mapping[str, Role]
    """For each name in `rows.splits`, with `train` first. Empty if the user gave no split."""


def read_examples(path: Path, options: DataSpec, max_bytes: int = files.MAX_FILE_BYTES) -> Read:
    parts: list[tuple[Path, Role]] = files.parts_in(path) if path.is_dir() else [(path, "train")]
    for test in map(Path, options.test):
        parts.append((test / files.FLARE_WORDS if test.is_dir() else test, "test"))
    rows, has_split_column = Rows([]), False
    roles: dict[str, Role] = {TRAIN: "train"}
    names = _names([file for file, role in parts if role != "train"])
    for file, role in parts:
        part = read_file(DataFile(file, options, max_bytes))
        _require_lengths(part, options)
        has_split_column |= bool(part.splits)
        if role == "train":
            roles |= _own_split(part, has_tests=bool(names))
            rows.length_column = part.length_column
        else:
            _refuse_training_rows(part)
            name = names[file] if roles.get(names[file], role) == role else str(file)
            roles[name], part.splits = role, [name] * len(part)
        rows.extend(part)

    if len(roles) > MAX_SPLITS:
        raise LengthgenError(f"a data set may have up to {MAX_SPLITS} splits")
    _require_used(path, options, rows, has_split_column=has_split_column)
    return Read(rows, roles if len(roles) > 1 else {})


def _names(paths: list[Path]) -> dict[Path, str]:
    """Short names, unless two files that are no shards of one would share theirs."""
    short = {path: files.name_of(path) for path in paths}
    sets = {(name, path.parent, files.suffix_of(path)) for path, name in short.items()}
    return short if len(sets) == len(set(short.values())) else {path: str(path) for path in paths}


def _own_split(part: Rows, *, has_tests: bool) -> dict[str, Role]:
    """Leaves the name of a split in every row of the training file."""
    counts = Counter(part.splits)
    first_rows = {name: part.splits.index(name) for name in islice(counts, MAX_SPLITS + 1)}
    if len(first_rows) < 2:
        if has_tests and first_rows and role_in(part.splits[0]) in ("test", "validation"):
            raise LengthgenError(
                f"{part.place(0)}: the file to train on has only rows for `{part.splits[0]}`",
                "name the training file as the task, or pass `--split-column none`",
            )
        part.splits = [TRAIN] * len(part)
        return {}
    roles = roles_of({name: part.place(row) for name, row in first_rows.items()}, counts)
    part.splits = [TRAIN if roles[name] == "train" else name for name in part.splits]
    return {name: roles[name] for name in sorted(roles) if roles[name] != "train"}


def _refuse_training_rows(part: Rows) -> None:
    for name in dict.fromkeys(part.splits):
        if role_in(name) == "train":
            raise LengthgenError(
                f"{part.place(part.splits.index(name))}: this row of a test file is for training",
                "name that file as the task, or pass `--split-column none`",
            )


def _require_lengths(part: Rows, options: DataSpec) -> None:
    if options.length_of in (None, *COUNTED):
        return
    if len(part.lengths) < len(part):
        raise LengthgenError(
            f"{part.place(0)}: not every example has a column `{options.length_of}`",
            "`--length-of` takes `prompt`, `answer`, `both`, or the name of a column",
        )
    if NO_LENGTH in part.lengths:
        raise LengthgenError(
            f"{part.place(part.lengths.index(NO_LENGTH))}: `{options.length_of}` is no whole "
            "number, and so no length"
        )


def _require_used(path: Path, options: DataSpec, rows: Rows, *, has_split_column: bool) -> None:
    if rows.columns is None and (options.prompt_column or options.answer_column):
        raise LengthgenError(
            f"{path} has no columns", "leave out `--prompt-column` and `--answer-column`"
        )
    if options.split_column not in (None, "none") and not has_split_column:
        raise LengthgenError(f"{path} has no column `{options.split_column}` for the split")
