"""A report on whatever runs a directory holds, finished or not."""

import os
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from lengthgen.core.errors import LengthgenError
from lengthgen.experiments.command_line import command_for, keep_sources
from lengthgen.experiments.differences import differing_settings
from lengthgen.experiments.findings import finding, write_study
from lengthgen.results.records import Finding, RunResult, Study, Verdict
from lengthgen.results.run_directory import RESULT, RUNS_FOLDER, SETTINGS, describe, last_failure
from lengthgen.results.settings import RunSettings
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.resolve import TaskLike, build, resolve
from lengthgen.verdicts.ideal_learner import IdealLearner, ideal_learner
from lengthgen.verdicts.verdict import verdict_for

_CAUSES_SHOWN = 3
_MOST_IDEAL_LEARNERS = 8
"""Each is a search of some seconds, so a larger report goes without."""


def report(directory: str | os.PathLike[str], *tasks: TaskLike) -> Study:
    """Write `report.html` and `results.csv` again, for all runs of a sweep or a study so far.

    Tasks in Python get a verdict only if they are named again in `tasks`.
    """
    folder = Path(directory)
    paths = sorted(folder.glob(f"{RUNS_FOLDER}/[!.]*/"))
    if not paths:
        raise LengthgenError(f"{folder} holds no runs", "give the `--out` of a sweep or a study")
    return report_on(folder, paths, {task.spec: task for task in map(resolve, tasks)}, "")


def report_on(
    directory: Path, paths: Sequence[Path], known: Mapping[TaskSpec, Task], command: str
) -> Study:
    finished: dict[RunSettings, list[RunResult]] = defaultdict(list)
    seeds: dict[RunSettings, list[int]] = defaultdict(list)
    unfinished = {}
    for path in paths:
        try:
            settings = SETTINGS.read(path)
            cell = settings.model_copy(update={"seed": 0})
            if settings.seed in seeds[cell]:
                raise LengthgenError("a second copy of a run, whose seed must not count twice")
            seeds[cell].append(settings.seed)
            if RESULT.exists_in(path):
                result = RESULT.read(path)
                finished[cell].append(result)
            else:
                unfinished[path.name] = last_failure(path) or "not finished yet"
        except LengthgenError as error:
            unfinished[path.name] = describe(error)
    if not finished:
        causes = "; ".join(list(dict.fromkeys(unfinished.values()))[:_CAUSES_SHOWN])
        raise LengthgenError(f"none of the {len(paths)} runs in {directory} has finished: {causes}")

    command = command or shlex.join(["lengthgen", "report", str(directory)])
    return write_study(_findings(directory, finished, seeds, known), command, directory, unfinished)


def _findings(
    directory: Path,
    finished: Mapping[RunSettings, list[RunResult]],
    seeds: Mapping[RunSettings, list[int]],
    known: Mapping[TaskSpec, Task],
) -> list[Finding]:
    tasks = {spec: _task_of(spec, known, directory) for spec in {cell.task for cell in finished}}
    names = {spec: task.name if task else spec.name for spec, task in tasks.items()}
    files = {
        spec: keep_sources([task], directory)[task.name] for spec, task in tasks.items() if task
    }
    cells = sorted(finished, key=lambda cell: (names[cell.task], cell.pe, *_sizes(cell)))
    planned = [cell for cell in seeds if cell.task in names]
    differences = differing_settings([(names[cell.task], cell) for cell in planned])
    differing = dict(zip(planned, differences, strict=True))
    verdict_once = cache(verdict_for)

    findings = []
    for cell in cells:
        runs = sorted(finished[cell], key=lambda run: run.settings.seed)
        verdict, command, ideal = _without_code(cell), "", IdealLearner()
        if task := tasks[cell.task]:
            lengths = cell.train_length, cell.test_length
            verdict = verdict_once(task, cell.pe, *lengths, packed=cell.training.packed)
            command = command_for(task, cell, sorted(seeds[cell]), files[cell.task])
            if len(cells) <= _MOST_IDEAL_LEARNERS:
                ideal = ideal_learner(task, cell, verdict)
        found = finding(verdict, runs, command, ideal, missing=len(seeds[cell]) - len(runs))
        findings.append(found.model_copy(update={"settings": differing[cell]}))
    return findings


def _sizes(cell: RunSettings) -> tuple[float, ...]:
    numbers = (value for part in (cell, cell.model, cell.training) for _, value in part)
    return tuple(value or 0 for value in numbers if isinstance(value, int | float | None))


def _task_of(spec: TaskSpec, known: Mapping[TaskSpec, Task], directory: Path) -> Task | None:
    if spec.kind != "python":
        return known.get(spec) or build(spec, directory)
    same = (task for task in known.values() if task.spec.digest == spec.digest)
    return known.get(spec) or next(same, None)


def _without_code(cell: RunSettings) -> Verdict:
    return Verdict(
        task=cell.task.name,
        pe=cell.pe,
        format=str(cell.task.format),
        read_at=cell.task.read_at,
        description="A task in Python.",
        prediction="unknown",
        basis="none",
        reason="Reading runs never runs code. Name the task after the directory to get a verdict.",
    )
