"""From finished runs to the rows of a reproduced experiment."""

from collections.abc import Iterator, Sequence

import numpy as np

from lengthgen.experiments.papers.presets import PlannedExperiment
from lengthgen.raspl.tracing import trace
from lengthgen.results.curves import curve
from lengthgen.results.records import Bin, Finding, RunResult
from lengthgen.results.reproductions import Case, Measure, Values, medians_over_seeds
from lengthgen.task.base import Task

_POINTS_PER_BIN = 6


def cases_of(experiment: PlannedExperiment, task: Task, finding: Finding) -> Iterator[Case]:
    """The finding itself, and then each of its stress tests that the experiment asks for."""
    runs, measure = finding.runs, experiment.measure
    settings = runs[0].settings
    panel, line = experiment.names(task, settings)

    def case(line: str, by_seed: Sequence[Values]) -> Case:
        return Case(
            panel=panel,
            line=line,
            setup=_setup(runs[0]),
            seeds=tuple(run.settings.seed for run in runs),
            by_seed=tuple(by_seed),
            medians=medians_over_seeds(by_seed),
            published=experiment.published_for(panel, line, len(by_seed[0])),
            task=task.name,
            pe=settings.pe,
            train_length=settings.train_length,
            test_length=settings.test_length,
        )

    def scored(line: str, bins: Sequence[Sequence[Bin]]) -> Case:
        found = case(line, [_accuracies(measure, each) for each in bins])
        return found.model_copy(update={"curve": _median_curve(bins)})

    if measure == "steps":
        lines = trace(task.raspl_program).lines() if task.raspl_program else None
        found = case(line, [(_steps_to_fit(run),) for run in runs])
        yield found.model_copy(update={"program_lines": lines})
        return
    yield _judged(scored(line, [run.bins for run in runs]), finding)
    for number, test in enumerate(runs[0].stress_tests):
        if test.inputs not in experiment.tests:
            continue
        tests = [run.stress_tests[number] for run in runs]
        yield scored(f"{line}, {test.inputs}", [each.bins for each in tests])
        if test.baseline:
            scores = [(each.baseline_exact_match, None) for each in tests]
            yield case(f"{test.baseline}, {test.inputs}", scores).model_copy(update={"setup": ""})


def _judged(case: Case, finding: Finding) -> Case:
    prediction, outcome = finding.verdict.prediction, finding.outcome
    return case.model_copy(
        update={"prediction": prediction, "outcome": outcome, "agrees": finding.agrees}
    )


def _median_curve(by_seed: Sequence[Sequence[Bin]]) -> tuple[tuple[float, float], ...]:
    points = np.median([curve(bins, _POINTS_PER_BIN) for bins in by_seed], axis=0)
    return tuple((length, share) for length, share in points.T.round(3).tolist())


def _accuracies(measure: Measure, bins: Sequence[Bin]) -> tuple[float, ...]:
    if measure == "bins":
        return tuple(each.exact_match for each in bins)
    if measure == "ends":
        return bins[0].exact_match, bins[-1].exact_match
    longest = bins[-1].by_length[-1]
    return bins[0].exact_match, longest.correct / longest.examples


def _steps_to_fit(run: RunResult) -> int | None:
    """A run stops early only once it is perfect on the training lengths."""
    return run.steps_taken if run.steps_taken < run.settings.training.steps else None


def _setup(run: RunResult) -> str:
    model = run.settings.model
    sizes = (getattr(model, n) for n in ("layers", "heads", "width") if n not in model.unused)
    return f"{'/'.join(map(str, sizes))}, {run.settings.training.steps:,} steps"


def summary(cases: Sequence[Case]) -> str:
    trained = [case for case in cases if case.outcome]
    if not trained:
        return ""
    fitted = [case for case in trained if case.fitted]
    text = f"{len(fitted)} of {len(trained)} cases fit their training lengths."
    if judged := [case for case in fitted if case.prediction != "unknown"]:
        agreeing = sum(bool(case.agrees) for case in judged)
        text += f" Where there is also a verdict, it agrees in {agreeing} of {len(judged)}."
    return text
