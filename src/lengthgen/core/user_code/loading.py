"""One way in for a user's file, an installed plug-in and an object in memory."""

import hashlib
import json
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import reduce
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import TypeAlias

from lengthgen.core.errors import LengthgenError, suggest
from lengthgen.core.user_code.libraries import is_installed, library_digest
from lengthgen.core.user_code.mentions import ENVIRONMENT, files_named, mentions_in
from lengthgen.core.user_code.modules import PREFIX, Scope, remember_lines
from lengthgen.core.user_code.objects import Snapshot
from lengthgen.core.user_code.places import blaming
from lengthgen.core.user_code.reads import Opened, is_data
from lengthgen.core.user_code.references import compiled, read_reference

_Stamp: TypeAlias = tuple[int, int, int] | None


@dataclass(frozen=True)
class Identity:
    """What a run stores about a user's code."""

    reference: str
    """`file.py:name`, the name of an entry point, or the name of an object in memory."""
    digest: str
    """Of the code and all that it depends on."""
    portable: bool
    """Whether another process can load it from its reference."""


class UserCode(ABC):
    """An object of the user's, with the means to identify it."""

    target: object
    text: str | None = None
    """That of its file, if it was named as `file.py:name`."""

    def __init__(self, reference: str) -> None:
        self.reference = reference
        self._opened = Opened()
        self._read_on_loading: set[str] = set()
        self._held: dict[str, tuple[_Stamp, str | None]] = {}

    def watching(self) -> AbstractContextManager[None]:
        """Files that are read inside this context become part of the identity."""
        return self._opened.watching()

    @abstractmethod
    def identity(self) -> Identity:
        """Data files count as they are at this moment."""

    def reloaded(self) -> "UserCode":
        """As a new process would get it."""
        return self

    def is_self_contained(self) -> bool:
        """Whether `text` is all that there is to it."""
        return False

    def files(self) -> list[Path]:
        """The user's other files that it depends on."""
        return []

    def require(self, planned: Identity) -> None:
        if self.identity().digest != planned.digest:
            raise changed_since_planning(self.reference)

    def hold_data_of(self, copy: "UserCode") -> None:
        """Note the state of the files that this copy of the code was found to read in its calls."""
        for path in copy._data(set()) - copy._read_on_loading:
            self._held[path] = (_stamp(path), _file_digest(path))

    def require_held_data(self) -> None:
        """Cheap enough for every batch, so that no run is trained on two versions of its data."""
        for path, (stamp, digest) in self._held.items():
            if (now := _stamp(path)) != stamp:
                if _file_digest(path) != digest:
                    raise changed_since_planning(self.reference)
                self._held[path] = (now, digest)

    def _data(self, named: set[str]) -> set[str]:
        """A file that the code writes is its log, and would make every identity a new one."""
        return set(filter(is_data, (named | self._opened.read) - self._opened.written))


def load_code(given: object, text: str | None = None, *, name: str | None = None) -> UserCode:
    """From `file.py:name`, an `EntryPoint`, or the object itself.

    `text` stands in for the content of the file, and `name` is what to call an object.
    """
    if isinstance(given, str | os.PathLike):
        reference = os.fspath(given)
        return _File(reference, read_reference(reference).text if text is None else text)
    if isinstance(given, EntryPoint):
        return _Installed(given)
    return _InMemory(given, name or getattr(given, "__name__", type(given).__name__))


def changed_since_planning(reference: str) -> LengthgenError:
    return LengthgenError(
        f"`{reference}`, or a file that it depends on, has changed since this run was planned",
        "repeat the command to start a run of the code as it is now",
    )


class _InMemory(UserCode):
    def __init__(self, target: object, name: str) -> None:
        super().__init__(name)
        self.target = target
        self._snapshot: Snapshot | None = None

    def identity(self) -> Identity:
        # Taken once: using the object may fill its caches, which changes nothing that it computes.
        self._snapshot = self._snapshot or Snapshot(self.target)
        data = {path: _file_digest(path) for path in self._data(self._snapshot.files())}
        return Identity(self.reference, _digest([self._snapshot.digest, data]), portable=False)


@dataclass
class _Dependencies:
    modules: dict[str, str]
    """The file of each module."""
    data: set[str]
    libraries: dict[str, str]
    reads_environment: bool


class _OnDisk(UserCode):
    _scope: Scope
    _folder: Path
    _file: str | None = None

    def identity(self) -> Identity:
        found = self._dependencies()
        modules = {
            name: self._scope.text_of(file) if file.endswith(".py") else _file_digest(file)
            for name, file in found.modules.items()
        }
        data = {os.path.relpath(path, self._folder): _file_digest(path) for path in found.data}
        digest = _digest([self._entry(), modules, data, found.libraries])
        return Identity(self.reference, digest, portable=True)

    @abstractmethod
    def _entry(self) -> list[str]:
        """Which object of which code this is."""

    def is_self_contained(self) -> bool:
        found = self._dependencies()
        return not (found.modules or found.data or found.libraries or found.reads_environment)

    def files(self) -> list[Path]:
        found = self._dependencies()
        return sorted(map(Path, {*found.modules.values(), *found.data}))

    def _dependencies(self) -> _Dependencies:
        found = _Dependencies({}, set(), {}, reads_environment=False)
        waiting = {name for name, place in self._scope.located.items() if place}
        seen: set[str] = set()

        def scan(text: str, package: str, folder: Path) -> None:
            mentions = mentions_in(text, package)
            waiting.update(mentions.modules - seen)
            found.data.update(files_named(mentions.strings, folder))
            found.reads_environment |= bool(mentions.names & ENVIRONMENT)

        scan(self.text or "", "", self._folder)
        while waiting:
            seen.add(name := waiting.pop())
            parent = name.rpartition(".")[0]
            waiting.update({parent} - seen - {""})
            place = self._scope.locate(name)
            if place is None:
                if not parent and (digest := library_digest(name)):
                    found.libraries[name] = digest
            elif place.file and place.file != self._file:
                found.modules[name] = place.file
                if place.file.endswith(".py"):
                    text = self._scope.text_of(place.file)
                    scan(text, name if place.folders else parent, Path(place.file).parent)
        found.data = self._data(found.data) - {self._file, *found.modules.values()}
        return found


class _File(_OnDisk):
    def __init__(self, reference: str, text: str) -> None:
        super().__init__(reference)
        path, _, self._name = reference.rpartition(":")
        file = Path(path).resolve()
        self.text, self._file, self._folder = text, str(file), file.parent
        self._scope = Scope(file.parent)
        remember_lines(path, text)
        code = compiled(text, path)
        with self._findable_by_libraries(), self.watching(), blaming(code, f"loading {path}"):
            names = vars(self._scope.run_file(file, code))
        self._read_on_loading = set(self._opened.read)
        if self._name not in names:
            public = (each for each in names if not each.startswith("_"))
            remedy = suggest(self._name, public, "check the name")
            raise LengthgenError(f"{path} defines no `{self._name}`", remedy)
        self.target = names[self._name]

    def reloaded(self) -> UserCode:
        return _File(self.reference, self.text or "")

    def _entry(self) -> list[str]:
        return [self.text or "", self._name]

    @contextmanager
    def _findable_by_libraries(self) -> Iterator[None]:
        """`pickle` imports a helper by its plain name, which must not outlive this load."""
        folder, before = str(self._folder), set(sys.modules)
        if folder in sys.path:
            yield
            return
        sys.path.append(folder)
        try:
            yield
        finally:
            sys.path.remove(folder)
            sys.path_importer_cache.pop(folder, None)
            for name in set(sys.modules) - before:
                if name.startswith(PREFIX):
                    continue
                file = getattr(sys.modules[name], "__dict__", {}).get("__file__") or ""
                home = str(self._folder / name.partition(".")[0])
                if file.startswith((f"{home}.", home + os.sep)) and not is_installed(file):
                    self._opened.read.add(file)
                    del sys.modules[name]


class _Installed(_OnDisk):
    def __init__(self, entry: EntryPoint) -> None:
        super().__init__(entry.name)
        self._entry_point = entry
        self._scope = Scope(None, entry.module.partition(".")[0])
        with self.watching(), blaming(entry, f"loading `{entry.name}` from {entry.value}"):
            module = self._scope.import_module(entry.module)
            self.target = reduce(getattr, entry.attr.split(".") if entry.attr else [], module)
        self._read_on_loading = set(self._opened.read)
        self._folder = Path(module.__file__ or "").resolve().parent

    def reloaded(self) -> UserCode:
        return _Installed(self._entry_point)

    def _entry(self) -> list[str]:
        return [self._entry_point.value]

    def is_self_contained(self) -> bool:
        return False


def _stamp(path: str) -> _Stamp:
    with suppress(OSError):
        status = Path(path).stat()
        return status.st_ctime_ns, status.st_mtime_ns, status.st_size
    return None


def _file_digest(path: str) -> str | None:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:  # then the code cannot read it either
        return None


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
