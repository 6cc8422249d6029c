"""A paper's experiments, run as one sweep and set beside the published figures."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

from lengthgen.api.arguments import command
from lengthgen.api.forecast import forecast
from lengthgen.core.errors import LengthgenError, require_between, require_choice
from lengthgen.core.options import Place, Reproducible, Scale
from lengthgen.core.outputs import Outputs, make_directory
from lengthgen.core.seeds import MAX_SEED
from lengthgen.core.slurm_options import SlurmOptions
from lengthgen.experiments.execute import Execution, Executor, execute, is_on_slurm
from lengthgen.experiments.grid import Slurm, plan_grid, read_grid
from lengthgen.experiments.papers.cases import cases_of, summary
from lengthgen.experiments.papers.fits import Fit, cases_of_fits, planned_fits, train_fit
from lengthgen.experiments.papers.position_functions import WINDOWS
from lengthgen.experiments.papers.presets import AtScale, PlannedExperiment, Seeds, preset_for
from lengthgen.experiments.plan import MAX_SEEDS, Plan, Run, deduplicate
from lengthgen.experiments.summary import report_outputs
from lengthgen.results.forecasts import Forecast
from lengthgen.results.progress import ProgressCallback
from lengthgen.results.records import Study
from lengthgen.results.reproductions import REPRODUCTION, Case, Experiment, Measure, Reproduction
from lengthgen.results.run_directory import RESULT, locked
from lengthgen.results.storage import validated
from lengthgen.training.cost import cost_of_run

_COLUMNS: dict[Measure, tuple[str, ...]] = {
    "bins": ("trained", "to 2x", "to 3x"),
    "ends": ("trained", "last bin"),
    "longest": ("trained", "at test length"),
    "steps": ("steps to fit",),
    "error": tuple(f"window {size}" for size in WINDOWS),
}
_PAGE = "reproduction.html"
_JOB_AT_SCALE: dict[Scale, SlurmOptions] = {"cpu": {}, "paper": {"gpus": 1, "memory_gb": 32}}


class _Plan(NamedTuple):
    experiment: PlannedExperiment
    scale: AtScale
    runs: list[Run]
    fits: list[Fit]


@command
def reproduce(
    paper: Reproducible,
    *,
    scale: Scale = "cpu",
    only: str | Sequence[str] = (),
    seeds: int | None = None,
    seed: int | None = None,
    tasks: int | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    on: Place = "local",
    slurm: SlurmOptions | None = None,
    workers: int | None = None,
    dry_run: bool = False,
    detach: bool = False,
    on_progress: ProgressCallback | None = None,
) -> Reproduction | Forecast:
    """Run the experiments of a paper, or `only` some, and compare with what it published.

    As in a sweep, finished runs are kept and unfinished ones resume. With `dry_run` or `detach`,
    the result holds the plan and its estimated cost, and no cases. `seed` is the first of the
    `seeds`, by default that of the results in the docs.

    `forecast` is no paper: it draws `tasks` of each kind from the `seed`, and sets their verdicts
    beside the outcomes of default studies.

    >>> import lengthgen
    >>> plan = lengthgen.reproduce("formal-framework", only="main", dry_run=True)
    >>> plan.runs
    250
    """
    require_choice("paper", paper, get_args(Reproducible))
    require_choice("scale", scale, get_args(Scale))
    if seeds is not None:
        require_between("the number of seeds", seeds, 1, MAX_SEEDS)
    if slurm and on != "slurm":
        raise LengthgenError("the `--slurm` settings are for a cluster", "add `--on slurm`")
    job = validated(Slurm, _JOB_AT_SCALE[scale] | (slurm or {})) if is_on_slurm(on) else None
    executor = Executor(workers, job, detach, on_progress)
    names = [name.strip() for name in only.split(",")] if isinstance(only, str) else only
    if paper == "forecast":
        if job or scale != "cpu":
            raise LengthgenError("a forecast has one scale, and runs on this machine")
        outputs = report_outputs(Path(out or f"studies/forecast-{seed or 0}"), overwrite)
        return forecast(names, tasks, seed or 0, seeds or 1, outputs, None if dry_run else executor)
    if tasks is not None:
        raise LengthgenError("`--tasks` counts the tasks of a forecast", "leave it out")
    preset = preset_for(paper)
    require_between("the seed", seed or 0, 0, MAX_SEED - MAX_SEEDS)
    asked = Seeds(seed, seeds)
    plans = [_plan(each, scale, asked) for each in _chosen(preset.experiment, scale, names)]
    directory = Path("studies", f"{paper}-{scale}") if out is None else Path(out)

    def result(cases: Sequence[Sequence[Case]]) -> Reproduction:
        return Reproduction(
            paper=paper,
            scale=scale,
            citation=preset.citation,
            directory=str(directory),
            experiments=tuple(map(_experiment, plans, cases, [directory] * len(plans))),
            **_work(plans, directory),
        )

    if dry_run:
        return result([()] * len(plans))
    outputs, runs = report_outputs(directory, overwrite), _distinct_runs(plans)
    outputs.claim([REPRODUCTION.file_name, _PAGE, *(_figure(p.experiment.name) for p in plans)])
    execution = execute(Plan(runs), outputs, "", executor) if runs else Execution(None, {}, ())
    if detach:
        return result([()] * len(plans))

    make_directory(directory)
    with locked(directory):
        for fit in (fit for plan in plans for fit in plan.fits):
            train_fit(fit, directory, on_progress)
        finished = result([_cases(plan, execution.study, directory) for plan in plans])
        finished = _written(finished, _seconds(plans, execution.study, directory), outputs)
    execution.require_success(finished.report)
    return finished


def _chosen(
    experiments: Sequence[PlannedExperiment], scale: Scale, names: Sequence[str]
) -> list[PlannedExperiment]:
    available = {each.name: each for each in experiments if getattr(each, scale)}
    if not available:
        raise LengthgenError("these experiments have only a small version", "leave out `--scale`")
    for name in names:
        require_choice("experiment", name, [each.name for each in experiments])
        if name not in available:
            raise LengthgenError(f"`{name}` has only a small version", "leave out `--scale`")
    return [each for name, each in available.items() if name in names or not names]


def _plan(experiment: PlannedExperiment, scale: Scale, asked: Seeds) -> _Plan:
    settings: AtScale = getattr(experiment, scale)
    if settings.fits:
        each = asked.or_else(settings.first_seed, settings.seeds)
        return _Plan(experiment, settings, [], planned_fits(settings, each))
    runs, _ = plan_grid(read_grid({"grid": settings.tables(asked)}))
    return _Plan(experiment, settings, runs, [])


def _distinct_runs(plans: Sequence[_Plan]) -> list[Run]:
    """Experiments share runs."""
    return deduplicate(run for plan in plans for run in plan.runs)


def _work(plans: Sequence[_Plan], directory: Path) -> dict[str, Any]:
    runs = _distinct_runs(plans)
    fits = [fit for plan in plans for fit in plan.fits]
    costs = [cost_of_run(run.task, run.settings) for run in runs] + [fit.cost for fit in fits]
    finished = sum(RESULT.exists_in(run.directory(directory)) for run in runs)
    return {
        "runs": len(costs),
        "unfinished": len(costs) - finished - sum(fit.is_finished(directory) for fit in fits),
        "petaflop": round(sum(cost.flop for cost in costs) / 1e15, 4),
        "core_hours": round(sum(cost.core_seconds for cost in costs) / 3_600, 3),
    }


def _experiment(plan: _Plan, cases: Sequence[Case], directory: Path) -> Experiment:
    return Experiment(
        **plan.experiment.model_dump(include={"name", "title", "measure", "published"}),
        columns=_COLUMNS[plan.experiment.measure],
        differences=plan.scale.differences,
        summary=summary(cases),
        cases=tuple(cases),
        **_work([plan], directory),
    )


def _cases(plan: _Plan, study: Study | None, directory: Path) -> list[Case]:
    if plan.fits or study is None:
        return list(cases_of_fits(plan.experiment, plan.fits, directory))
    findings = {each.runs[0].settings.without_seed: each for each in study.findings}
    tasks = {run.settings.without_seed: run.task for run in plan.runs}
    panels = defaultdict(list)
    for settings in filter(findings.__contains__, tasks):
        for case in cases_of(plan.experiment, tasks[settings], findings[settings]):
            panels[case.panel].append(case)
    return [case for cases in panels.values() for case in cases]


def _seconds(plans: Sequence[_Plan], study: Study | None, directory: Path) -> float:
    runs = (run for finding in (study.findings if study else ()) for run in finding.runs)
    fits = (fit for plan in plans for fit in plan.fits)
    return sum(run.seconds for run in runs) + sum(fit.seconds(directory) for fit in fits)


def _figure(experiment: str) -> str:
    return f"figures/{experiment}.svg"


def _written(finished: Reproduction, seconds: float, out: Outputs) -> Reproduction:
    from lengthgen.reporting.reproduction import render_reproduction  # matplotlib is slow to load

    finished = finished.model_copy(
        update={"report": str(out.directory / _PAGE), "measured_hours": round(seconds / 3_600, 3)}
    )
    page, figures = render_reproduction(finished)
    files = {_figure(name): svg for name, svg in figures.items()}
    out.write({REPRODUCTION.file_name: REPRODUCTION.text(finished), **files, _PAGE: page})
    return finished
