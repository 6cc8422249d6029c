"""Records as versioned JSON files."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.files import MEGABYTE, read_bytes
from lengthgen.core.outputs import write_atomically
from lengthgen.core.wording import shorten
from lengthgen.results.record import Record
from lengthgen.results.settings import RunSettings

R = TypeVar("R", bound=Record)

RESTORE = "restore the directory from a copy, or delete it and make it again"
_MAX_RECORD_BYTES = 100 * MEGABYTE


@dataclass(frozen=True)
class StoredFormat(Generic[R]):
    """A kind of record, the name of its file in a directory, and the version that we write."""

    file_name: str
    record: type[R]
    version: int
    sealed_from: int | None = None
    """The first version that ends in a checksum of the rest. Earlier ones still open."""

    def exists_in(self, directory: Path) -> bool:
        return (directory / self.file_name).is_file()

    def text(self, record: R) -> str:
        document = {"version": self.version, **record.model_dump(mode="json")}
        if self.sealed_from:
            document["sha256"] = checksum(document)
        return json.dumps(document, indent=1) + "\n"

    def write(self, directory: Path, record: R) -> None:
        write_atomically(directory / self.file_name, self.text(record))

    def read(self, directory: Path) -> R:
        return self.read_with_seal(directory)[0]

    def read_with_seal(self, directory: Path) -> tuple[R, bool]:
        """The record, and whether a checksum vouches for it."""
        path = directory / self.file_name
        content = read_bytes(path, max_bytes=_MAX_RECORD_BYTES)
        try:
            document = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise LengthgenError(f"{path} is damaged, or cut short: {error}", RESTORE) from None
        if not isinstance(document, dict) or "version" not in document:
            raise LengthgenError(f"{path} has no format version, so lengthgen did not write it")
        require_version(path, document["version"], self.version)
        sealed = self.sealed_from is not None and document["version"] >= self.sealed_from
        if sealed and document.pop("sha256", None) != checksum(document):
            raise LengthgenError(f"{path} was changed after it was saved", RESTORE)
        del document["version"]
        with located(f"{path} is damaged"):
            return validated(self.record, document), sealed


SETTINGS = StoredFormat("run.json", RunSettings, version=3, sealed_from=2)
"""Every other file of a run names these settings, so that no file passes for another run's."""


def checksum(document: Mapping[str, object]) -> str:
    """Of the values, so that other spacing or line ends do not change it."""
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


def require_version(path: Path, found: object, newest: int) -> None:
    if found not in range(1, newest + 1):
        raise LengthgenError(
            f"{path} has format version {shorten(repr(found))}, and this lengthgen reads up to "
            f"version {newest}",
            "upgrade lengthgen",
        )


def other_run(path: Path, difference: str | None = None) -> LengthgenError:
    detail = f": {difference}" if difference else ""
    return LengthgenError(
        f"{path} is not from the run that {path.with_name(SETTINGS.file_name)} describes{detail}",
        f"one of the two was edited or replaced: {RESTORE}",
    )


def first_difference(stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> str | None:
    pending = [("", stored, wanted)]
    for prefix, old, new in pending:
        for key in {**old, **new} if prefix else old:
            if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
                pending.append((f"{prefix}{key}.", old[key], new[key]))
            elif old.get(key) != new.get(key):
                was, now = (shorten(repr(each.get(key))) for each in (old, new))
                return f"its `{prefix}{key}` is {was}, not {now}"
    return None


def validated(record: type[R], fields: Mapping[str, object]) -> R:
    """A record built from a user's values, or an error that names the first bad one."""
    try:
        return record.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        setting = ".".join(map(str, first["loc"]))
        if first["type"] == "extra_forbidden":
            raise LengthgenError(f"there is no setting `{setting}`") from None
        cause = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        raise LengthgenError(f"`{setting}` is not valid: {cause}") from None
