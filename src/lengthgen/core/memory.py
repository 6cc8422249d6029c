"""Refusing, before it starts, work that would run out of memory."""

from pathlib import Path

import psutil

from lengthgen.core.errors import LengthgenError

_SHARE_TO_USE = 0.8
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def require_memory(needed: int, what: str, remedy: str) -> None:
    usable = _SHARE_TO_USE * min(psutil.virtual_memory().available, *map(_limit, _CONTAINER_LIMITS))
    if needed > usable:
        raise LengthgenError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, and {usable / 1e9:,.1f} GB "
            "can be spared",
            remedy,
        )


def _limit(path: str) -> float:
    try:
        return int(Path(path).read_text())
    except (OSError, ValueError):
        return float("inf")
