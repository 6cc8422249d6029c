"""The stored runs of a directory, with the seeds of each experiment together."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lengthgen.core.errors import LengthgenError
from lengthgen.results.protocol import Protocol
from lengthgen.results.records import RunResult
from lengthgen.results.run_directory import RESULT, RUNS_FOLDER, SETTINGS, describe, last_failure
from lengthgen.results.settings import RunSettings
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.resolve import build


@dataclass
class Seeds:
    """The runs that differ only in their seed."""

    planned: list[int] = field(default_factory=list)
    finished: dict[Path, RunResult] = field(default_factory=dict)

    @property
    def results(self) -> list[RunResult]:
        return sorted(self.finished.values(), key=lambda each: each.settings.seed)


def run_directories(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{RUNS_FOLDER}/[!.]*/"))


def read_cells(
    paths: Sequence[Path], protocol: Protocol
) -> tuple[dict[RunSettings, Seeds], dict[str, str]]:
    """The cells by their settings with seed 0, and why each run without a result has none."""
    cells: dict[RunSettings, Seeds] = defaultdict(Seeds)
    unfinished = {}
    for path in paths:
        try:
            settings = SETTINGS.read(path)
            if settings.without_seed.fingerprint() in protocol.rejected:
                continue
            cell = cells[settings.without_seed]
            if settings.seed in cell.planned:
                raise LengthgenError("a second copy of a run, whose seed must not count twice")
            cell.planned.append(settings.seed)
            if RESULT.exists_in(path):
                cell.finished[path] = RESULT.read(path)
            else:
                unfinished[path.name] = last_failure(path) or "not finished yet"
        except LengthgenError as error:
            unfinished[path.name] = describe(error)
    return cells, unfinished


def ladders_of(cells: Mapping[RunSettings, Seeds]) -> dict[RunSettings, list[RunSettings]]:
    """The top finished rung of each ladder, with those below it, in the order of the lowest."""
    finished = {each.fingerprint(): each for each, cell in cells.items() if cell.finished}
    left, ladders = {each.after for each in finished.values()}, []
    for top in (each for name, each in finished.items() if name not in left):
        ladder = [top]
        while below := finished.get(ladder[0].after or ""):
            ladder.insert(0, below)
        ladders.append(ladder)
    order = {each: number for number, each in enumerate(cells)}
    return {top: below for *below, top in sorted(ladders, key=lambda each: order[each[0]])}


def task_of(spec: TaskSpec, known: Mapping[TaskSpec, Task], directory: Path) -> Task | None:
    if spec.kind != "python":
        return known.get(spec) or build(spec, directory)
    return known.get(spec) or next((t for t in known.values() if _is_same(t.spec, spec)), None)


def _is_same(given: TaskSpec, stored: TaskSpec) -> bool:
    """A file may have moved. One that has not must still have the helpers that it had."""
    edited = given.name == stored.name and stored.code not in (None, given.code)
    return given.digest == stored.digest and not edited


def name_of(spec: TaskSpec) -> str:
    return spec.name if spec.format in ("plain", "turing") else f"{spec.name}:{spec.format}"
