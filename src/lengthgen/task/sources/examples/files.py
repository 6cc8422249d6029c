"""What the names of files say: their kind, their partners, and their part in a data set."""

import re
from pathlib import Path

from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import COMPRESSED, MEGABYTE
from lengthgen.core.wording import listing
from lengthgen.task.sources.examples.splits import TRAIN, Role, role_in

MAX_FILE_BYTES = 500 * MEGABYTE
JSON_LINES = (".jsonl", ".ndjson")
TEXT = (".csv", ".tsv", ".txt")
PAIRED = (".src", ".source")
FLARE_WORDS, FLARE_LABELS = "main.tok", "labels.txt"
SUFFIXES = (*JSON_LINES, ".json", *TEXT, *PAIRED, ".tok", ".parquet", ".xlsx")

_SOURCE_IN_A_NAME = re.compile(r"(?<![a-z])(src|source)(?![a-z])", re.IGNORECASE)
_TARGET_FOR = {"src": ("tgt", "trg"), "source": ("target",)}
_SHARD = re.compile(r"-\d+-of-\d+(-\w+)?$")


def suffix_of(path: Path) -> str:
    """In lower case, and before any `.gz`."""
    return _unpacked(path).suffix.lower()


def name_of(path: Path) -> str:
    """What a part of a data set is called, if this file holds it or a shard of it."""
    if _unpacked(path).name == FLARE_WORDS:
        return path.resolve().parent.name
    return _SHARD.sub("", _unpacked(path).stem)


def _unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == COMPRESSED else path


def target_files(source: Path) -> list[Path]:
    """Where its answers may be: `a.tgt` for `a.src`, and `tgt-train.txt` for `src-train.txt`."""
    if suffix_of(source) == ".tok":
        return [source.with_name(FLARE_LABELS), source.with_name(FLARE_LABELS + COMPRESSED)]
    for found in list(_SOURCE_IN_A_NAME.finditer(source.name))[-1:]:
        before, after = source.name[: found.start()], source.name[found.end() :]
        case = str.upper if found[0].isupper() else str.title if found[0].istitle() else str.lower
        words = _TARGET_FOR[found[0].lower()]
        return [source.with_name(before + word + after) for word in (*map(case, words), *words)]
    return []


def parts_in(folder: Path) -> list[tuple[Path, Role]]:
    """The files of a data set as it is published, those for training first."""
    files = _data_files(folder)
    if flare := [path for path in files if _unpacked(path).name == FLARE_WORDS]:
        others = sorted(folder.glob(f"datasets/*/{flare[0].name}"))
        return [(flare[0], "train"), *((path, role_in(name_of(path)) or "test") for path in others)]
    if (folder / "data").is_dir() and "train" not in map(role_in, map(name_of, files)):
        files = _data_files(folder / "data")  # as on the Hugging Face hub
    if len(files) == 1:
        return [(files[0], "train")]

    roles = [(path, role) for path in files if (role := role_in(name_of(path)))]
    trained = [path for path, role in roles if role == "train"]
    trained = [path for path in trained if name_of(path).lower() == TRAIN] or trained
    if len({(name_of(path), suffix_of(path)) for path in trained}) != 1:
        found = listing(path.name for path in trained or files) or "none"
        raise LengthgenError(
            f"{folder} has {'several training sets' if trained else 'no training set'}; "
            f"the files that could be one are: {found}",
            "name the training file as the task, and each test file with `--test`",
        )
    held_out = [(path, role) for path, role in roles if role != "train"]
    return [*((path, "train") for path in trained), *held_out]


def _data_files(folder: Path) -> list[Path]:
    """Without those that hold another's answers."""
    try:
        paths = sorted(path for path in folder.iterdir() if path.is_file())
    except OSError as error:
        raise LengthgenError(f"cannot read {folder}: {error.strerror}") from None
    files = [path for path in paths if suffix_of(path) in SUFFIXES and path.name[0] not in ".~"]
    answers = {target for path in files for target in target_files(path)}
    return [path for path in files if path not in answers]
