"""What `sweep` returns."""

from typing import Literal

from lengthgen.results.record import Record
from lengthgen.results.records import Setting, Study
from lengthgen.results.settings import DEFAULT_ARCH


class PlannedRun(Record):
    directory: str
    task: str
    pe: str
    seed: int
    steps: int
    settings: dict[str, Setting]
    """Those that differ between the runs of its task and scheme."""
    arch: str = DEFAULT_ARCH
    state: Literal["finished", "waiting", "submitted"]


class Sweep(Record):
    """A sweep's runs and, once it has waited for them, its findings."""

    directory: str
    runs: tuple[PlannedRun, ...]
    study: Study | None
