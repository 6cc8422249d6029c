"""Watching which files a user's code opens."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

from lengthgen.core.user_code.libraries import is_in_library, is_installed
from lengthgen.core.user_code.modules import PREFIX

_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/", "/etc/")
_watchers: list["Opened"] = []


@dataclass(eq=False)
class Opened:
    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)

    @contextmanager
    def watching(self) -> Iterator[None]:
        _install_hook()
        _watchers.append(self)
        try:
            yield
        finally:
            _watchers.remove(self)


def is_data(path: str) -> bool:
    return Path(path).is_file() and not path.startswith(_SYSTEM_FOLDERS)


@cache
def _install_hook() -> None:
    sys.addaudithook(_audit)  # Python has no way to remove one


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if not _watchers or event not in ("open", "sqlite3.connect"):
        return
    if isinstance(arguments[0], int) or _is_pythons_own(sys._getframe(1)):
        return
    path = os.path.realpath(os.fsdecode(arguments[0]))
    with suppress(ValueError):  # for a module that the code loads from a path by itself
        path = source_from_cache(path) if path.endswith(".pyc") else path
    flags = arguments[2] if event == "open" else 0
    for watcher in _watchers:
        if flags & (os.O_WRONLY | os.O_APPEND | os.O_TRUNC):
            watcher.written.add(path)
        elif not is_installed(path):
            watcher.read.add(path)


def _is_pythons_own(frame: FrameType | None) -> bool:
    """Whether the file is opened to import a library, or to quote a line."""
    while frame:
        code = frame.f_code
        if code.co_name == "_find_and_load" or frame.f_globals.get("__name__") == "linecache":
            return True
        is_users = frame.f_globals.get("__name__", "").startswith(PREFIX)
        if is_users or not is_in_library(code):
            return False
        frame = frame.f_back
    return False
