"""Records as versioned JSON files."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import ValidationError

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.files import MEGABYTE, read_source, write_atomically
from lengthgen.core.settings import Record

R = TypeVar("R", bound=Record)

_MAX_RECORD_BYTES = 100 * MEGABYTE


@dataclass(frozen=True)
class StoredFormat(Generic[R]):
    """A kind of record, the name of its file in a directory, and the version that we write."""

    file_name: str
    record: type[R]
    version: int

    def exists_in(self, directory: Path) -> bool:
        return (directory / self.file_name).is_file()

    def write(self, directory: Path, record: R) -> None:
        document = {"version": self.version, **record.model_dump(mode="json")}
        write_atomically(directory / self.file_name, json.dumps(document, indent=1) + "\n")

    def read(self, directory: Path) -> R:
        path = directory / self.file_name
        text = read_source(path, max_bytes=_MAX_RECORD_BYTES).text
        try:
            document = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise LengthgenError(f"{path} is damaged: {error}") from None
        if not isinstance(document, dict) or "version" not in document:
            raise LengthgenError(f"{path} has no format version, so lengthgen did not write it")
        require_version(path, document.pop("version"), self.version)
        with located(f"{path} is damaged"):
            return validated(self.record, document)


def require_version(path: Path, found: object, known: int) -> None:
    if found != known:
        raise LengthgenError(
            f"{path} has format version {found!r}, and this lengthgen reads version {known}",
            "upgrade lengthgen",
        )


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
