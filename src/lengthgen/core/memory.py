"""Refusing, before it starts, work that would run out of memory."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from lengthgen.core.errors import LengthgenError, RunFailedError

_SHARE_TO_USE = 0.8


_NEGLIGIBLE_BYTES = 10_000_000
"""Asking the system takes a millisecond, which is more than the work that needs so little."""


class OutOfMemoryError(RunFailedError):
    """Work that had started found no more memory, on a GPU or off it."""


class _Cgroups(NamedTuple):
    """Where a version of Linux's control groups keeps its figures."""

    root: str
    limit: str
    usage: str
    file_cache: tuple[str, str]


_V1 = _Cgroups(
    "/sys/fs/cgroup/memory",
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    ("total_active_file", "total_inactive_file"),
)
_V2 = _Cgroups("/sys/fs/cgroup", "memory.max", "memory.current", ("active_file", "inactive_file"))


def require_memory(needed: int, what: str, remedy: str) -> None:
    if needed > _NEGLIGIBLE_BYTES and needed > (spare := spare_memory()):
        raise LengthgenError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, and {spare / 1e9:,.1f} GB "
            "can be spared",
            remedy,
        )


def spare_memory() -> int:
    """In bytes, within the limits of a container or a cluster's job."""
    free = min([psutil.virtual_memory().available, *_free_in_cgroups()])
    return max(0, int(_SHARE_TO_USE * free))


def _free_in_cgroups() -> Iterator[int]:
    """A limit may be on any group above the process's own: Slurm's is on the job, not its step."""
    try:
        memberships = Path("/proc/self/cgroup").read_text().splitlines()
    except OSError:  # not Linux
        return
    for membership in memberships:
        _, controllers, name = membership.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        version, own = _V1 if controllers else _V2, Path(name.lstrip("/"))
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # a group that is hidden, or whose limit is `max`
                yield _free_in(version.root / group, version)


def _free_in(group: Path, version: _Cgroups) -> int:
    limit, usage = (int((group / file).read_text()) for file in (version.limit, version.usage))
    figures = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
    # Cached files count as used, but the kernel drops them before it kills anything.
    return limit - usage + sum(int(figures.get(name, 0)) for name in version.file_cache)
