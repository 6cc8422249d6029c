"""A digest of an object in memory, with the code and the values that it can reach.

It is the same in another process that ran the same definitions: it holds no addresses, line
numbers or names of cells.
"""

import dis
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from lengthgen.core.user_code.libraries import is_always_shared, is_installed, library_digest
from lengthgen.core.user_code.mentions import absolute, files_named

_ATOMS = (type(None), bool, float, complex, bytes, range, type(...))
_BOOKKEEPING = {
    "__dict__",
    "__weakref__",
    "__module__",
    "__firstlineno__",
    "__slotnames__",
    "__annotations__",
    "__dataclass_fields__",
    "__doc__",
    "_abc_impl",
}


class Snapshot:
    def __init__(self, root: object) -> None:
        self._strings: set[str] = set()
        self._folders: set[Path] = set()
        self.digest = self._digest(root, ())

    def files(self) -> set[str]:
        """Those that its strings name."""
        folders = self._folders or {Path.cwd()}
        return {file for folder in folders for file in files_named(self._strings, folder)}

    def _digest(self, root: object, within: tuple[object, ...]) -> str:
        """`within` are the sets of which the root is a member, or a member's part."""
        seen = {id(each): (number, each) for number, each in enumerate(within)}
        digest, waiting = hashlib.sha256(), [root]
        while waiting:
            value = waiting.pop()
            if type(value) is str:
                self._strings.add(value)
                label = repr(value)
            elif type(value) is int:
                label = hex(value)
            elif type(value) in _ATOMS:
                label = repr(value)
            elif id(value) in seen:
                label = f"@{seen[id(value)][0]}"
            else:
                if not isinstance(value, tuple | frozenset):  # Python shares equal ones as it likes
                    seen[id(value)] = (len(seen), value)
                if type(value) in (set, frozenset):  # their order differs between processes
                    members: Any = value
                    digests = (self._digest(each, (*within, value)) for each in members)
                    parts: list[object] = [*sorted(digests)]
                else:
                    parts = list(self._parts(value))
                label = f"{type(value).__name__}({len(parts)})"
                waiting += parts
            digest.update(label.encode(errors="backslashreplace") + b"\0")
        return digest.hexdigest()

    def _parts(self, value: Any) -> Iterable[object]:
        if type(value) in (list, tuple):
            return list(value)
        if type(value) in (dict, MappingProxyType):
            return list(value.items())
        if isinstance(value, CodeType):
            return _code_parts(value)
        if isinstance(value, ModuleType):
            return self._module_parts(value)
        if isinstance(value, FunctionType):
            return self._function_parts(value)
        if isinstance(value, type):
            if _is_library(value.__module__):
                return _library_name(value.__module__, value.__qualname__)
            own = {name: each for name, each in vars(value).items() if name not in _BOOKKEEPING}
            return [value.__name__, value.__bases__, own]
        if isinstance(value, property):
            return [value.fget]
        if isinstance(value, cached_property):
            return [value.func]
        if isinstance(value, os.PathLike):
            return [os.fspath(value)]
        return _state(value)

    def _module_parts(self, module: ModuleType) -> Iterable[object]:
        if _is_library(module.__name__):
            return _library_name(module.__name__, "")
        return [(name, each) for name, each in vars(module).items() if not name.startswith("__")]

    def _function_parts(self, function: FunctionType) -> Iterator[object]:
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # not assigned yet
                yield cell.cell_contents
        names = function.__globals__
        if _is_library(names.get("__name__")):
            yield from _library_name(names["__name__"], function.__qualname__)
            yield getattr(function, "__wrapped__", None)
            return
        if file := names.get("__file__"):
            self._folders.add(Path(file).parent)
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        yield vars(function)
        for code in _nested(function.__code__):
            steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
            for number, step in enumerate(steps):
                if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval != "__file__":
                    yield names.get(step.argval)
                elif step.opname == "IMPORT_NAME":
                    level, members = (each.argval for each in steps[number - 2 : number])
                    module = absolute(step.argval, level, names.get("__package__") or "")
                    yield from _imported(module, members or ())


def _imported(module: str, members: Sequence[str]) -> Iterator[object]:
    """What an import inside a function will find. A library is not loaded for this."""
    package = module.partition(".")[0]
    with suppress(Exception):  # the function meets the same error, if it ever gets there
        spec = None if package in sys.modules else find_spec(package)
        is_shared = is_always_shared(package) or package in sys.stdlib_module_names
        if is_shared or _is_library(package) or (spec and is_installed(spec.origin or "")):
            yield library_digest(package)
        else:
            yield __import__(module, fromlist=members)


def _state(value: Any) -> Iterable[object]:
    kind = type(value)
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):  # its pickle holds an address
        content = value.detach().cpu().contiguous().view(-1).view(torch.uint8).numpy()
        return [str(value.dtype), tuple(value.shape), content]
    if numpy and kind is numpy.ndarray and not value.dtype.hasobject:
        return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()]
    with suppress(Exception):
        if hasattr(value, "__wrapped__") and _is_library(kind.__module__):
            return [value.__wrapped__]  # a cached function, or a static method
        reduced = value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return [reduced]
        maker, arguments, state = (*reduced, None)[:3]
        if isinstance(state, dict):  # what is cached depends on how the object was used so far
            kept = (name for name in state if not _is_cached(kind, name))
            state = {name: state[name] for name in kept}
        return [maker, arguments, state, *(list(items or ()) for items in reduced[3:5])]
    # It cannot be pickled: a lock or an open file, say.
    return [kind, getattr(value, "__dict__", None), getattr(value, "name", None)]


def _is_cached(kind: type, name: object) -> bool:
    return isinstance(getattr(kind, str(name), None), cached_property)


def _code_parts(code: CodeType) -> list[object]:
    counts = (code.co_argcount, code.co_kwonlyargcount, code.co_flags)
    return [
        code.co_code,
        code.co_exceptiontable,
        code.co_consts,
        code.co_names,
        code.co_varnames,
        counts,
    ]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _is_library(module: str | None) -> bool:
    package = (module or "").partition(".")[0]
    if package == "__main__" or package not in sys.modules:
        return False
    file = getattr(sys.modules[package], "__file__", None)
    return is_always_shared(package) or (file is not None and is_installed(file))


def _library_name(module: str, name: str) -> list[object]:
    return [module, name, library_digest(module.partition(".")[0])]
