"""The findings on whatever runs a directory holds, finished or not, and their report."""

import shlex
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

from lengthgen.core.errors import LengthgenError
from lengthgen.core.outputs import Outputs
from lengthgen.experiments.cells import Seeds, ladders_of, name_of, read_cells, task_of
from lengthgen.experiments.command_line import command_for, keep_sources
from lengthgen.experiments.comparison.contenders import contenders_in
from lengthgen.experiments.comparison.table import comparison_of
from lengthgen.experiments.differences import differing_settings
from lengthgen.experiments.error_search import stored_search
from lengthgen.experiments.findings import answer, finding, scores
from lengthgen.results.migrations import is_report_without_receipt
from lengthgen.results.protocol import Protocol
from lengthgen.results.records import Finding, Rung, Study, Verdict
from lengthgen.results.settings import RunSettings
from lengthgen.results.task_spec import TaskSpec
from lengthgen.results.training_curve import read_curve
from lengthgen.task.base import Task
from lengthgen.verdicts.ideal_learner import IdealLearner, ideal_learner
from lengthgen.verdicts.verdict import verdict_on_run

PAGE_FILE, TABLE_FILE = REPORT_FILES = ("report.html", "results.csv")
_CAUSES_SHOWN = 3
_MOST_IDEAL_LEARNERS = 8
"""Each is a search of some seconds, so a larger sweep goes without."""


def report_outputs(directory: Path, overwrite: bool) -> Outputs:
    """Any report replaces the last one, which `report` can make again from the runs that stay."""
    return Outputs(directory, overwrite, "a report on runs", is_report_without_receipt)


def summarize(
    paths: Sequence[Path],
    known: Mapping[TaskSpec, Task],
    out: Outputs,
    command: str,
    protocol: Protocol,
    *,
    planned: bool = False,
    in_depth: bool = False,
) -> Study:
    """Write the report on these runs. A task in Python gets a verdict only if it is `known`.

    The code of their plug-ins is run only if this command `planned` them.
    """
    # matplotlib takes a second to load
    from lengthgen.reporting.comparison.files import render_comparison
    from lengthgen.reporting.page import render_page
    from lengthgen.reporting.table import render_csv

    cells, unfinished = read_cells(paths, protocol)
    if not any(cell.finished for cell in cells.values()):
        causes = "; ".join(list(dict.fromkeys(unfinished.values()))[:_CAUSES_SHOWN])
        raise LengthgenError(
            f"none of the {len(paths)} runs in {out.directory} has finished: {causes}"
        )
    specs = dict.fromkeys(each.task for each in cells)
    tasks = {spec: task_of(spec, known, out.directory) for spec in specs}
    names = {spec: task.name if task else name_of(spec) for spec, task in tasks.items()}
    findings = _findings(cells, tasks, names, out, planned, in_depth)
    study = Study(
        answer=answer(findings),
        findings=tuple(findings),
        scores=tuple(
            row.model_copy(update={"settings": each.settings or None})
            for each in findings
            for run in each.runs
            for row in scores(each.verdict.task, run, each.verdict.prediction)
        ),
        command=command or shlex.join(["lengthgen", "report", str(out.directory)]),
        report=str(out.directory / PAGE_FILE),
        unfinished=unfinished,
        comparison=comparison_of(contenders_in(cells, names, protocol), protocol.omissions),
    )
    paths_of = {
        run.settings: path for cell in cells.values() for path, run in cell.finished.items()
    }
    files, section = render_comparison(study.comparison) if study.comparison else ({}, None)
    page = render_page(study, lambda run: read_curve(paths_of[run.settings]), section)
    out.write({**files, TABLE_FILE: render_csv(study.scores), PAGE_FILE: page})
    return study


def _findings(
    cells: Mapping[RunSettings, Seeds],
    tasks: Mapping[TaskSpec, Task | None],
    names: Mapping[TaskSpec, str],
    out: Outputs,
    planned: bool,
    in_depth: bool,
) -> list[Finding]:
    ladders = ladders_of(cells)
    reported = list(ladders)
    arguments = {spec: keep_sources([task], out)[0] for spec, task in tasks.items() if task}
    if not in_depth:
        reported.sort(key=lambda each: (names[each.task], each.arch, each.pe, *_sizes(each)))
    left = {rung for rungs in ladders.values() for rung in rungs}
    named = [each for each in cells if each not in left]
    differences = differing_settings([(names[each.task], each) for each in named])
    differing = dict(zip(named, differences, strict=True))
    verdicts: dict[Hashable, Verdict] = {}

    findings = []
    for settings in reported:
        cell, task = cells[settings], tasks[settings.task]
        verdict, command, ideal = _without_code(settings), "", IdealLearner()
        if task:
            if (question := _question(settings)) not in verdicts:
                verdicts[question] = verdict_on_run(task, settings)
            verdict = verdicts[question]
            seeds, argument = sorted(cell.planned), arguments[settings.task]
            command = command_for(task, settings, seeds, argument, trusted=planned)
            if in_depth or len(reported) <= _MOST_IDEAL_LEARNERS:
                ideal = ideal_learner(task, settings, verdict)
        runs = dict(sorted(cell.finished.items(), key=lambda each: each[1].settings.seed))
        searches = {run.settings.seed: stored_search(path, run) for path, run in runs.items()}
        rungs = [Rung.of(list(cells[each].finished.values())) for each in ladders[settings]]
        found = finding(verdict, list(runs.values()), command, ideal, rungs, len(cell.planned))
        details = {
            "settings": differing[settings],
            "searches": {seed: search for seed, search in searches.items() if search},
        }
        findings.append(found.model_copy(update=details))
    return findings


def _question(run: RunSettings) -> Hashable:
    """All that a verdict depends on."""
    model = run.arch, run.pe, run.training.packed, *run.model.options.items()
    return run.task, run.train_length, run.test_length, *model


def _sizes(settings: RunSettings) -> tuple[float, ...]:
    values = (value for part in (settings, settings.model, settings.training) for _, value in part)
    return tuple(value or 0 for value in values if isinstance(value, int | float | None))


def _without_code(settings: RunSettings) -> Verdict:
    return Verdict(
        task=name_of(settings.task),
        arch=settings.arch,
        pe=settings.pe,
        format=str(settings.task.format),
        read_at=settings.task.read_at,
        description="A task in Python.",
        prediction="unknown",
        basis="none",
        reason="Reading runs never runs code. Name the task after the directory to get a verdict.",
    )
