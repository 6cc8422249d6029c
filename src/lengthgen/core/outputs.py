"""Writing files without losing any: the guard on every path that a command writes.

A file that is in the way is replaced only if it holds the same bytes already, if a receipt shows
that the same request wrote it, or with `overwrite`. A file that the command read is never replaced.
"""

import hashlib
import json
import os
import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from lengthgen.core.errors import LengthgenError

RECEIPTS_FILE = ".lengthgen.json"
_RECEIPTS_VERSION = 1
_PARTIAL = re.compile(r"\..+\.lengthgen-[0-9a-f]{8}\.partial")

_inputs: ContextVar[set[tuple[int, int]] | None] = ContextVar("inputs", default=None)


@contextmanager
def tracking_inputs() -> Iterator[None]:
    """Spans one command. A command that it calls shares its inputs."""
    known = _inputs.get()
    token = _inputs.set(set() if known is None else known)
    try:
        yield
    finally:
        _inputs.reset(token)


def note_input(path: str | os.PathLike[str]) -> None:
    """Whatever reads a user's file calls this, so that no output of the command replaces it."""
    if (known := _inputs.get()) is not None and (identity := _identity(path)):
        known.add(identity)


def _identity(path: str | os.PathLike[str]) -> tuple[int, int] | None:
    """The same under every name of a file: through links, and in another letter case."""
    with suppress(OSError, ValueError):
        status = Path(path).stat()
        return status.st_dev, status.st_ino
    return None


@dataclass(frozen=True)
class Outputs:
    """The files that a command writes in one directory, by their names there."""

    directory: Path
    overwrite: bool = False
    request: str | None = None
    """What was asked for, if asking again can give other bytes. Then receipts are kept."""
    predates_receipts: Callable[[Path], bool] | None = None
    """In a directory without receipts, whether an earlier version wrote a file for this request."""

    def claim(self, names: Iterable[str]) -> None:
        """Raise now, before any work, if these files could not be written."""
        self._require_writable()
        for name in names:
            self._require_replaceable(name)
        if self.request is not None:
            self._receipts()

    def write(self, files: Mapping[str, str | bytes]) -> None:
        """In order, and none unless all may be."""
        contents = {name: _encoded(content) for name, content in files.items()}
        hashes = {name: _hash(content) for name, content in contents.items()}
        changed = [name for name in contents if _hash_of(self.directory / name) != hashes[name]]
        self.claim(changed)
        self._keep_receipts(hashes)
        for name in changed:
            make_directory((self.directory / name).parent)
            write_atomically(self.directory / name, contents[name])

    def clear(self, names: Iterable[str]) -> None:
        """Make way for files that are written later, and none unless all may go."""
        names = list(names)
        self.claim(names)
        for name in names:
            (self.directory / name).unlink(missing_ok=True)

    def _require_writable(self) -> None:
        folders = (self.directory, *self.directory.absolute().parents)
        nearest = next(filter(os.path.lexists, folders))
        if not nearest.is_dir():
            raise LengthgenError(
                f"cannot create the directory {self.directory}: {nearest} is a file",
                "choose another `--out`",
            )
        if not os.access(nearest, os.W_OK):
            raise LengthgenError(f"cannot write in {nearest}", "choose another `--out`")

    def _require_replaceable(self, name: str) -> None:
        path = self.directory / name
        if not os.path.lexists(path):
            return
        if _identity(path) in (_inputs.get() or ()):
            raise LengthgenError(f"{path} is an input, and would be lost", "choose another `--out`")
        if path.exists() and not path.is_file():
            kind = "a directory" if path.is_dir() else "not a regular file"
            raise LengthgenError(f"{path} is {kind}", "choose another `--out`")
        if not (self.overwrite or self._is_own(name)):
            raise _in_the_way(path)

    def _is_own(self, name: str) -> bool:
        if self.request is None:
            return False
        path = self.directory / name
        if self.predates_receipts and not (self.directory / RECEIPTS_FILE).exists():
            return self.predates_receipts(path)
        return self._receipt(_hash_of(path)) in self._receipts().get(name, ())

    def _receipt(self, content_hash: str | None) -> str:
        return _hash(f"{self.request}\n{content_hash}".encode())

    def _receipts(self) -> dict[str, list[str]]:
        path = self.directory / RECEIPTS_FILE
        if not os.path.lexists(path):
            return {}
        with suppress(OSError, ValueError, RecursionError):
            match json.loads(path.read_bytes()):
                case {"version": version, "receipts": dict(receipts)} if (
                    version == _RECEIPTS_VERSION
                    and all(isinstance(each, list) for each in receipts.values())
                ):
                    return receipts
        if self.overwrite and _identity(path) not in (_inputs.get() or ()):
            return {}
        raise _in_the_way(path)

    def _keep_receipts(self, hashes: Mapping[str, str]) -> None:
        """For the old bytes too, since a crash may come before the new ones are there."""
        if self.request is None:
            return
        receipts = self._receipts()
        if self.predates_receipts and not receipts:
            receipts = self._earlier_receipts(self.predates_receipts)
        for name, new in hashes.items():
            versions = dict.fromkeys(filter(None, [_hash_of(self.directory / name), new]))
            receipts[name] = list(map(self._receipt, versions))
        make_directory(self.directory)
        document = {"version": _RECEIPTS_VERSION, "receipts": receipts}
        write_atomically(self.directory / RECEIPTS_FILE, json.dumps(document, indent=1) + "\n")

    def _earlier_receipts(self, is_own: Callable[[Path], bool]) -> dict[str, list[str]]:
        paths = (*self.directory.glob("*"), *self.directory.glob("*/*"))
        return {
            path.relative_to(self.directory).as_posix(): [self._receipt(_hash_of(path))]
            for path in paths
            if path.is_file() and is_own(path)
        }


def _in_the_way(path: Path) -> LengthgenError:
    return LengthgenError(
        f"{path} is there already, and is not the result of this same request",
        "choose another `--out`, or add `--overwrite` to replace it",
    )


def _encoded(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _hash_of(path: Path) -> str | None:
    if not path.is_file():
        return None
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def make_directory(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LengthgenError(f"cannot create the directory {path}: {error.strerror}") from None


def write_atomically(path: Path, content: str | bytes) -> None:
    """Afterwards `path` holds its old content or all of the new, whenever the process dies.

    It replaces whatever is there, so the path must have been claimed from an `Outputs`.
    """
    partial = path.with_name(f".{path.name[:64]}.lengthgen-{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            file.write(_encoded(content))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise LengthgenError(f"cannot write {path}: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)


def remove_partial_files(directory: Path) -> None:
    """Those that `write_atomically` left when its process was killed."""
    for path in directory.glob(".*.partial"):
        if _PARTIAL.fullmatch(path.name):
            path.unlink(missing_ok=True)
