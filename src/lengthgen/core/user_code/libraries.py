"""Telling installed libraries from a user's own files."""

import hashlib
import sys
import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import CodeType

from lengthgen.core.files import MEGABYTE

_SHARED = {"lengthgen", "numpy", "torch", "__main__", "__future__"}
"""Objects pass between these and a user's code, so there must be one copy of each."""
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_LENGTHGEN = Path(__file__).parents[2]


def is_always_shared(package: str) -> bool:
    return package in _SHARED or package in sys.builtin_module_names


def is_installed(path: str | Path) -> bool:
    path = Path(path)
    return (
        not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        or path.is_relative_to(_STANDARD_LIBRARY)
        or path.is_relative_to(_LENGTHGEN)
    )


def is_in_library(code: CodeType) -> bool:
    return code.co_filename.startswith("<frozen") or is_installed(code.co_filename)


def library_digest(package: str) -> str | None:
    """None for Python's own modules, those that lengthgen itself rests on, and missing ones."""
    if is_always_shared(package) or package in sys.stdlib_module_names:
        return None
    try:
        spec = find_spec(package)
    except ValueError:  # a module that was made in memory
        return None
    if spec is None:
        return None
    return _digest(tuple(spec.submodule_search_locations or filter(None, [spec.origin])))


@cache
def _digest(roots: tuple[str, ...]) -> str:
    """Taken once, as a process imports a library once. Large binaries count by their size."""
    digest = hashlib.sha256()
    for root in map(Path, roots):
        for file in [root, *sorted(root.rglob("*"))]:
            if file.is_file() and "__pycache__" not in file.parts:
                size = file.stat().st_size
                digest.update(f"{file.relative_to(root)} {size}".encode())
                if size < MEGABYTE:
                    digest.update(file.read_bytes())
    return digest.hexdigest()
