"""The studies of a forecast."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from lengthgen.core.errors import require_choice
from lengthgen.core.options import RunOptions
from lengthgen.core.outputs import Outputs
from lengthgen.core.seeds import Stream, generator
from lengthgen.experiments.execute import Executor, climb
from lengthgen.experiments.findings import median_reach
from lengthgen.experiments.forecast.tasks import crasp_programs, regular_languages
from lengthgen.experiments.outcome import judge
from lengthgen.experiments.plan import Cell, Run, plan
from lengthgen.model.methods import methods
from lengthgen.results.forecasts import Family, Trial
from lengthgen.results.records import FURTHEST, RunResult, median_shares
from lengthgen.results.run_directory import RESULT
from lengthgen.verdicts.model_class import model_class
from lengthgen.verdicts.verdict import verdict_on_run


class Part(NamedTuple):
    family: Family
    pe: str
    tasks: int


PARTS = {
    "none": Part("regular languages", "none", 100),
    "learned": Part("regular languages", "learned", 50),
    "programs": Part("C-RASP programs", "none", 20),
}


def planned_part(name: str, tasks: int | None, seed: int, seeds: int) -> list[Run]:
    require_choice("experiment", name, PARTS)
    part, rng = PARTS[name], generator(Stream.FORECAST, seed, list(PARTS).index(name))
    if part.family == "regular languages":
        drawn = regular_languages(tasks or part.tasks, part.pe, rng)
    else:
        drawn = crasp_programs(tasks or part.tasks, rng)
    (method,) = methods(None, part.pe)
    return plan([Cell(task, method, range(seeds), RunOptions()) for task in drawn]).runs


def trials_of(part: Part, runs: Sequence[Run], out: Outputs, executor: Executor) -> list[Trial]:
    last = _last_rungs(runs, out, executor)
    furthest = last
    if model_class(part.pe).has_absolute_positions:
        # A table of positions ends at the test length, so going further takes other models.
        tops = (run for group in last.values() for run, _ in group)
        furthest = _last_rungs(list(map(_tested_furthest, tops)), out, executor)
    trials = []
    for name, group in last.items():
        (run, _), results = group[0], [result for _, result in group]
        further = [result for _, result in furthest[name]]
        reach = median_reach(further)
        assert reach
        trial = Trial(
            family=part.family,
            task=run.task.spec.text or name,
            pe=part.pe,
            prediction=verdict_on_run(run.task, run.settings).prediction,
            train_length=run.settings.train_length,
            outcome=judge(results).outcome,
            exact_match=median_shares([each.harder_bins for each in results])[-1],
            holds_at_ten_times=reach.length >= FURTHEST * run.settings.train_length,
        )
        trials.append(trial)
    return trials


def _tested_furthest(run: Run) -> Run:
    update = {"test_length": FURTHEST * run.settings.train_length, "after": None}
    settings = run.settings.model_copy(update=update)
    return replace(run, settings=settings, may_grow=False, may_shorten=False)


def _last_rungs(
    runs: Sequence[Run], out: Outputs, executor: Executor
) -> dict[str, list[tuple[Run, RunResult]]]:
    """By task, each seed's run on the last rung that was climbed."""
    execution = climb(runs, out, executor)
    execution.require_success()
    tops = {(run.task.name, run.settings.seed): run for run in execution.runs}
    by_task: dict[str, list[tuple[Run, RunResult]]] = {}
    for (name, _), run in tops.items():
        by_task.setdefault(name, []).append((run, RESULT.read(run.directory(out.directory))))
    return by_task
