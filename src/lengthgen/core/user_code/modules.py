"""Gives a user's file its own copies of the modules that it imports, as they are on disk.

They become submodules of a package with a name of its own, and their `import` statements go
through a `__builtins__` of their own. So it makes no difference what else was imported under the
same name, or whether an import runs at once or inside a function much later.
"""

import builtins
import importlib
import linecache
import sys
from collections.abc import Mapping, Sequence
from importlib import machinery, util
from itertools import count
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

from lengthgen.core.user_code.libraries import is_always_shared, is_installed
from lengthgen.core.user_code.references import compiled

_LOADERS = (
    (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
    (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
)
PREFIX = "_lengthgen_user_"
_numbers = count()


class Location(NamedTuple):
    file: str | None
    """None for a package without `__init__.py`."""
    folders: Sequence[str]
    """Where a package has its submodules."""


class Scope:
    """The modules of one load. Installed libraries stay shared with the rest of the process."""

    def __init__(self, folder: Path | None, package: str | None = None) -> None:
        """`package` counts as the user's even if it is installed."""
        self.path = [str(folder)] if folder else []
        self.located: dict[str, Location | None] = {}
        self.texts: dict[str, str] = {}
        """Each file is read once, so a late import runs the very text that was identified."""
        self._own_package = package
        self._inherited = list(sys.path)
        self.path += self._inherited
        self._main: str | None = None
        self._prefix = f"{PREFIX}{next(_numbers)}"
        self._builtins = vars(builtins) | {"__import__": self._import}
        self._views: dict[str, ModuleType] = {
            "sys": _view(sys, path=self.path),
            "importlib": _view(importlib, import_module=self.import_module),
        }
        root = sys.modules[self._prefix] = ModuleType(self._prefix)
        root.__path__ = []
        _FINDER.serve(self._prefix, self)

    def run_file(self, file: Path, code: CodeType) -> ModuleType:
        self._main = str(file)
        module = ModuleType(f"{self._prefix}.{file.stem.replace('.', '_')}")
        module.__file__, module.__package__ = self._main, self._prefix
        sys.modules[module.__name__] = module
        self.execute(code, module)
        return module

    def execute(self, code: CodeType, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        exec(code, vars(module))

    def import_module(self, name: str, package: str | None = None) -> ModuleType:
        if name.startswith(".") or not self._is_own(name):
            return importlib.import_module(name, package)
        return importlib.import_module(f"{self._prefix}.{name}")

    def _import(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        if level or not self._is_own(name):
            module = builtins.__import__(name, globals, locals, fromlist or (), level)
            return self._views.get(getattr(module, "__name__", ""), module)
        module = builtins.__import__(f"{self._prefix}.{name}", fromlist=fromlist or ())
        # Compiled code, such as pickle's, calls with a list and then reads `sys.modules` itself.
        if fromlist == [] and getattr(sys.modules.get(name), "__name__", PREFIX).startswith(PREFIX):
            sys.modules[name] = sys.modules[f"{self._prefix}.{name}"]
        return module if fromlist else sys.modules[f"{self._prefix}.{name.partition('.')[0]}"]

    def _is_own(self, name: str) -> bool:
        package = name.partition(".")[0]
        if package not in self.located:
            self.located[package] = self.locate(package)
            if self.located[package] is None:  # the file may have added a folder of libraries
                sys.path += [each for each in self._added() if _holds_libraries(each)]
                if package not in sys.modules and util.find_spec(package) is None:
                    del self.located[package]  # it may yet appear on the path
                    return False
        return self.located[package] is not None

    def _added(self) -> list[str]:
        return [each for each in self._search_path()[1:] if each not in sys.path]

    def _search_path(self) -> list[str]:
        later = [each for each in sys.path if each not in self._inherited]
        return [str(Path(each).absolute()) for each in [*self._views["sys"].path, *later]]

    def locate(self, name: str) -> Location | None:
        """Where a module of the user's is. None for a library's, and for one that is nowhere."""
        if name in self.located:
            return self.located[name]
        parent, _, last = name.rpartition(".")
        if parent:
            package = self.locate(parent)
            return _search(last, package.folders) if package else None
        if is_always_shared(name) or name.startswith(self._prefix):
            return None
        folders = self._search_path()
        found = _search(name, folders)
        if found and found.file == self._main and name in sys.stdlib_module_names:
            return None  # `import copy` in copy.py
        found = found or _through_import_hooks(name)
        if found is None or name == self._own_package:
            return found
        home = Path(found.folders[0] if found.folders else str(found.file)).parent
        is_beside = self._main is not None and home == Path(self._main).parent
        return found if is_beside or not _holds_libraries(home) else None

    def text_of(self, file: str) -> str:
        if file not in self.texts:
            self.texts[file] = util.decode_source(Path(file).read_bytes())
        return self.texts[file]


def remember_lines(path: str, text: str) -> None:
    """Errors must quote the text that ran, whatever the file holds by then."""
    linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)


def _holds_libraries(folder: str | Path) -> bool:
    return is_installed(folder) or any(Path(folder).glob("*.dist-info"))


def _search(name: str, folders: Sequence[str]) -> Location | None:
    """As Python searches, but without its cached listings of folders."""
    portions: list[str] = []
    for folder in folders:
        if spec := machinery.FileFinder(folder, *_LOADERS).find_spec(name):
            if spec.origin:
                return Location(spec.origin, spec.submodule_search_locations or [])
            portions += spec.submodule_search_locations or []
    return Location(None, portions) if portions else None


def _through_import_hooks(name: str) -> Location | None:
    """An editable install need not be on the path."""
    for finder in sys.meta_path:
        if finder is not machinery.PathFinder and (spec := finder.find_spec(name, None)):
            if spec.has_location:
                return Location(spec.origin, spec.submodule_search_locations or [])
            break
    return None


def _view(module: ModuleType, **own: object) -> ModuleType:
    """The module with some attributes replaced. All others are read and set on the real one."""

    class View(ModuleType):
        def __getattribute__(self, name: str) -> object:
            return own[name] if name in own else getattr(module, name)

        def __setattr__(self, name: str, value: object) -> None:
            if name in own:
                own[name] = value
            else:
                setattr(module, name, value)

    return View(module.__name__)


class _Finder:
    """Serves the submodules of every scope's package."""

    def __init__(self) -> None:
        self.scopes: dict[str, Scope] = {}

    def serve(self, prefix: str, scope: Scope) -> None:
        self.scopes[prefix] = scope
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> machinery.ModuleSpec | None:
        prefix, _, own_name = name.partition(".")
        if (scope := self.scopes.get(prefix)) is None:
            return None
        if (found := scope.locate(own_name)) is None:
            raise ModuleNotFoundError(f"No module named {own_name!r}", name=name)
        scope.located[own_name] = found
        if found.file is None:
            spec = machinery.ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = list(found.folders)
            return spec
        loader = _Loader(scope, name, found.file) if found.file.endswith(".py") else None
        return util.spec_from_file_location(
            name, found.file, loader=loader, submodule_search_locations=list(found.folders) or None
        )


class _Loader(machinery.SourceFileLoader):
    """Never uses a .pyc file, which misses an edit of equal size within the same second."""

    def __init__(self, scope: Scope, name: str, file: str) -> None:
        super().__init__(name, file)
        self._scope = scope

    def exec_module(self, module: ModuleType) -> None:
        text = self._scope.text_of(self.path)
        remember_lines(self.path, text)
        self._scope.execute(compiled(text, self.path), module)


_FINDER = _Finder()
