"""Sets measurement beside prediction, by rules that are fixed in advance."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from lengthgen.core.wording import counted, enumerated, percent
from lengthgen.experiments.outcome import Judgement, judge
from lengthgen.results.records import (
    Finding,
    Outcome,
    Prediction,
    Reach,
    Rung,
    RunResult,
    Score,
    Verdict,
    median_shares,
    medians_by_bin,
)
from lengthgen.results.settings import DEFAULT_ARCH
from lengthgen.results.views.tasks import method
from lengthgen.verdicts.ideal_learner import IdealLearner

_MAX_NAMED_IN_ANSWER = 4
_NOT_ASKED = IdealLearner()


def scores(task: str, run: RunResult, prediction: Prediction) -> tuple[Score, ...]:
    labels = {"task": task, "prediction": prediction}
    return tuple(
        Score.of_run(plain, run.settings, hard_exact_match=hard and hard.exact_match, **labels)
        for plain, hard in zip_longest(run.bins, run.hard_bins)
    )


def finding(
    verdict: Verdict,
    runs: Sequence[RunResult],
    command: str,
    ideal: IdealLearner = _NOT_ASKED,
    rungs: Sequence[Rung] = (),
    planned: int = 0,
) -> Finding:
    """`planned` counts the seeds, those without a result included."""
    judgement = judge(runs)
    outcome, sentences = judgement.outcome, list(_summary(judgement, runs, rungs))
    settled = verdict.prediction != "unknown" and outcome in ("generalizes", "fails")
    if planned > len(runs):
        sentences.append(f"{planned - len(runs)} of {planned} seeds did not finish.")
    return Finding(
        verdict=verdict,
        outcome=outcome,
        agrees=outcome == verdict.prediction if settled else None,
        exact_match=medians_by_bin(runs, "exact_match"),
        hard_exact_match=median_shares([run.hard_bins for run in runs]),
        reach=median_reach(runs),
        rungs=tuple(rungs),
        summary=" ".join(sentences),
        command=command,
        runs=tuple(runs),
        ideal_length=ideal.length,
        ideal_program=ideal.program,
        ideal_summary=ideal.summary,
    )


def median_reach(runs: Sequence[RunResult]) -> Reach | None:
    reaches = sorted((run.reach for run in runs if run.reach), key=lambda each: each.length)
    return reaches[(len(runs) - 1) // 2] if len(reaches) == len(runs) else None


def _summary(
    judgement: Judgement, runs: Sequence[RunResult], rungs: Sequence[Rung]
) -> Iterator[str]:
    first, last = runs[0].bins[0], runs[0].bins[-1]
    medians = medians_by_bin(runs, "exact_match")
    seeds = f"median of {len(runs)} seeds" if len(runs) > 1 else "one seed"
    yield (
        f"Exact match is {percent(medians[0])} on the training lengths, up to {first.length_max}, "
        f"and {percent(medians[-1])} at {last.length_min} to {last.length_max} ({seeds})."
    )
    if hard := median_shares([run.hard_bins for run in runs]):
        yield f"On hard inputs it is {percent(hard[0])} and {percent(hard[-1])}."
    if finals := medians_by_bin(runs, "final_answer"):
        yield (
            f"Writing unaided, the model gets {percent(finals[0])} and {percent(finals[-1])} of "
            "the final answers right."
        )
    if rungs:
        yield f"This is the study's try number {len(rungs) + 1}: the earlier ones did not fit."
    if judgement.outcome == "did not fit":
        yield (
            "A model that has not learned the task says nothing about generalization: "
            "try a smaller `--train-length`, or more `--steps`."
        )
        return
    if unfitted := [str(run.settings.seed) for run in runs if not run.fitted]:
        yield f"{'Seeds' if unfitted[1:] else 'Seed'} {enumerated(unfitted)} did not fit."
    if judgement.doubt:
        yield judgement.doubt
    if reach := median_reach(runs):
        yield f"Its reach is {reach}" + (f": {reach.limit}." if reach.limit else ".")


def answer(findings: Sequence[Finding]) -> str:
    """The whole study in one sentence."""
    several_methods = len({(each.verdict.arch, each.verdict.pe) for each in findings}) > 1
    phrases: dict[Outcome, str] = {
        "generalizes": "generalizes on",
        "fails": "fails to generalize on",
        "inconclusive": "gives no clear result on",
        "did not fit": "does not fit its training lengths on",
    }

    def name(each: Finding) -> str:
        verdict = each.verdict
        task = f"`{verdict.task}`"
        return f"{task} ({method(verdict.arch, verdict.pe)})" if several_methods else task

    def names(group: Sequence[Finding]) -> str:
        if len(findings) > _MAX_NAMED_IN_ANSWER or findings[0].settings:
            return f"{len(group)} of {len(findings)} cases"
        return enumerated([name(each) for each in group])

    clauses = [
        f"{phrase} {names(group)}"
        for outcome, phrase in phrases.items()
        if (group := [each for each in findings if each.outcome == outcome])
    ]
    measured = f"Trained on short inputs, {_subject(findings)} {enumerated(clauses)}"
    if all(each.agrees for each in findings):
        return f"{measured}, as theory predicts."
    if len(findings) == 1:
        theory = {
            "generalizes": "predicts that it generalizes",
            "fails": "predicts that it fails",
            "unknown": "makes no prediction",
        }
        return f"{measured}; theory {theory[findings[0].verdict.prediction]}."
    remarks = [
        f"{phrase} {names(group)}"
        for agrees, phrase in ((False, "disagrees on"), (True, "agrees on"))
        if (group := [each for each in findings if each.agrees is agrees])
    ]
    return f"{measured}; theory {enumerated(remarks)}." if remarks else f"{measured}."


def _subject(findings: Sequence[Finding]) -> str:
    """The model, with its size and its number of seeds."""
    archs = {each.verdict.arch for each in findings}
    model = "a transformer" if archs == {DEFAULT_ARCH} else "a model"
    if len(archs) == 1 and archs != {DEFAULT_ARCH}:
        model = f"the model `{archs.pop()}`"
    sizes = sorted({each.runs[0].parameters for each in findings})
    seeds = sorted({len(each.runs) for each in findings})
    return f"{model} ({_span(sizes, 'parameter')}, {_span(seeds, 'seed')})"


def _span(numbers: Sequence[int], noun: str) -> str:
    most = counted(numbers[-1], noun)
    return f"{numbers[0]:,} to {most}" if numbers[1:] else most
