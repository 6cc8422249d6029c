"""Sets measurement beside prediction, by rules that are fixed in advance."""

from collections.abc import Sequence
from statistics import median

from lengthgen.core.wording import enumerated, percent
from lengthgen.results.records import (
    FAILS_AT_MOST,
    FITS_AT_LEAST,
    GENERALIZES_AT_LEAST,
    Bin,
    Finding,
    Outcome,
    Prediction,
    RunResult,
    Score,
    Verdict,
    medians_by_bin,
)
from lengthgen.results.settings import RunSettings
from lengthgen.verdicts.ideal_learner import IdealLearner

_MAX_NAMED_IN_ANSWER = 4


_NOT_ASKED = IdealLearner()


def scores(
    task: str, settings: RunSettings, bins: Sequence[Bin], prediction: Prediction
) -> tuple[Score, ...]:
    return tuple(Score.of_run(each, settings, task=task, prediction=prediction) for each in bins)


def finding(
    verdict: Verdict,
    runs: Sequence[RunResult],
    command: str,
    ideal: IdealLearner = _NOT_ASKED,
    *,
    planned: int = 0,
) -> Finding:
    """`planned` counts the seeds, those without a result included."""
    medians = medians_by_bin(runs, "exact_match")
    outcome = _outcome(medians, runs)
    settled = verdict.prediction != "unknown" and outcome in ("generalizes", "fails")
    summary = _summary(outcome, medians, runs)
    if planned > len(runs):
        summary += f" {planned - len(runs)} of {planned} seeds did not finish."
    return Finding(
        verdict=verdict,
        outcome=outcome,
        agrees=outcome == verdict.prediction if settled else None,
        exact_match=medians,
        summary=summary,
        command=command,
        runs=tuple(runs),
        ideal_length=ideal.length,
        ideal_program=ideal.program,
        ideal_summary=ideal.summary,
    )


def _outcome(medians: Sequence[float], runs: Sequence[RunResult]) -> Outcome:
    if medians[0] < FITS_AT_LEAST:
        return "did not fit"
    # A seed that never fitted says nothing about generalization, so it must not tip the median.
    fitted = median(run.bins[-1].exact_match for run in runs if run.fitted)
    if min(medians[-1], fitted) >= GENERALIZES_AT_LEAST:
        # Where one constant answer would pass the test, passing it shows nothing.
        trivial = all(run.bins[-1].commonest_answer >= GENERALIZES_AT_LEAST for run in runs)
        return "inconclusive" if trivial else "generalizes"
    return "fails" if max(medians[-1], fitted) <= FAILS_AT_MOST else "inconclusive"


def _summary(outcome: Outcome, medians: Sequence[float], runs: Sequence[RunResult]) -> str:
    first, last = runs[0].bins[0], runs[0].bins[-1]
    seeds = f"median of {len(runs)} seeds" if len(runs) > 1 else "one seed"
    text = (
        f"Exact match is {percent(medians[0])} on the training lengths, up to {first.length_max}, "
        f"and {percent(medians[-1])} at {last.length_min} to {last.length_max} ({seeds})."
    )
    if finals := medians_by_bin(runs, "final_answer"):
        text += (
            f" Writing unaided, the model gets {percent(finals[0])} and {percent(finals[-1])} of "
            "the final answers right."
        )
    if outcome == "did not fit":
        return (
            f"{text} A model that has not learned the task says nothing about generalization: "
            "try a smaller `--train-length`, or more `--steps`."
        )
    if unfitted := [str(run.settings.seed) for run in runs if not run.fitted]:
        text += f" Seed{'s' * (len(unfitted) > 1)} {enumerated(unfitted)} did not fit."
    if outcome == "inconclusive" and last.commonest_answer >= GENERALIZES_AT_LEAST:
        text += " One constant answer would score as well there."
    return text


def answer(findings: Sequence[Finding]) -> str:
    """The whole study in one sentence."""
    several_schemes = len({each.verdict.pe for each in findings}) > 1
    phrases: dict[Outcome, str] = {
        "generalizes": "generalizes on",
        "fails": "fails to generalize on",
        "inconclusive": "gives no clear result on",
        "did not fit": "does not fit its training lengths on",
    }

    def name(each: Finding) -> str:
        scheme = "no" if each.verdict.pe == "none" else each.verdict.pe
        return f"`{each.verdict.task}`" + f" with {scheme} positions" * several_schemes

    def names(group: Sequence[Finding]) -> str:
        if len(findings) > _MAX_NAMED_IN_ANSWER or findings[0].settings:
            return f"{len(group)} of {len(findings)} cases"
        return enumerated([name(each) for each in group])

    clauses = [
        f"{phrase} {names(group)}"
        for outcome, phrase in phrases.items()
        if (group := [each for each in findings if each.outcome == outcome])
    ]
    measured = f"Trained on short inputs, a transformer {enumerated(clauses)}"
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
