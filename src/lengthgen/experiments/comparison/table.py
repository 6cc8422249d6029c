"""Sets the results of methods side by side, and says on what terms."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import Any

from lengthgen.core.wording import enumerated, spelt
from lengthgen.experiments.comparison.contenders import Contender, label
from lengthgen.experiments.comparison.measure import banded_curve, exact_match_on
from lengthgen.experiments.findings import median_reach
from lengthgen.results.comparison import Comparison, Entry, Measurement, Row
from lengthgen.results.intervals import median_interval
from lengthgen.results.protocol import Omission
from lengthgen.results.records import FITS_AT_LEAST, RunResult

_SIMILAR_SIZES = 1.5
_TERMS: dict[str, Callable[[RunResult], object]] = {
    "training lengths": lambda run: run.settings.train_length,
    "training inputs": lambda run: run.settings.training.inputs,
    "steps": lambda run: run.settings.training.steps,
    "batch size": lambda run: run.settings.training.batch_size,
}


def comparison_of(
    contenders: Sequence[Contender], omissions: Sequence[Omission] = ()
) -> Comparison | None:
    """None unless some task has two methods."""
    reasons = {(each.task, label(each.arch, each.pe)): each.reason for each in omissions}
    asked = dict.fromkeys([*((each.task, each.method) for each in contenders), *reasons])
    if len({task for task, _ in asked}) == len(asked):
        return None
    methods = tuple(dict.fromkeys(method for _, method in asked))
    groups = defaultdict(list)
    for each in contenders:
        groups[each.task, each.spec, spelt(each.settings)].append(each)
    measured = {k: group for k, group in groups.items() if any(c.bins(hard=False) for c in group)}
    namesakes = Counter((task, setting) for task, _, setting in measured)
    rows = []
    for (task, spec, setting), group in measured.items():
        if namesakes[task, setting] > 1:  # two tasks under one name must never share a row
            setting = f"{setting} source={spec.fingerprint()}".strip()
        absent = {method: reasons.get((task, method), "not run") for method in methods}
        rows.append(_row(task, setting, group, absent))
    notes = _notes(list(measured.values()))
    return Comparison(methods=methods, rows=tuple(rows), notes=tuple(notes))


def _row(task: str, setting: str, group: Sequence[Contender], absent: dict[str, str]) -> Row:
    scored = [each for each in group if each.bins(hard=False)]
    runs = [run for each in scored for run in each.runs]
    hard = all(each.runs for each in scored) and all(run.hard_bins for run in runs)
    # The longest lengths that all trained methods were tested on.
    lasts = [each.bins(hard=hard)[0][-1] for each in scored if each.runs or not runs]
    last = min(lasts, key=lambda each: each.length_max)
    lengths = range(last.length_min, last.length_max + 1)
    entries = {method: Entry(method=method, reason=reason) for method, reason in absent.items()}
    entries |= {each.method: _entry(each, lengths, hard=hard) for each in group}
    return Row(
        task=task,
        setting=setting,
        train_length=min((run.settings.train_length for run in runs), default=None),
        length_min=lengths.start,
        length_max=lengths[-1],
        inputs="hard" if hard else "plain",
        constant_answer=last.commonest_answer,
        entries=tuple(entries.values()),
    )


def _entry(contender: Contender, lengths: range, *, hard: bool) -> Entry:
    if not (by_seed := contender.bins(hard=hard)):
        return Entry(method=contender.method, reason="no run finished")
    found = (exact_match_on(bins, lengths) for bins in by_seed)
    shares = [each for each in found if each is not None]
    if evaluation := contender.evaluation:
        score = evaluation.scores[0]
        own: dict[str, Any] = {"arch": score.arch, "pe": score.pe, "seeds": (score.seed,)}
    else:
        own = _of_training(contender.runs)
    measurement = Measurement(
        exact_match=median(shares) if shares else None,
        interval=median_interval(shares) if len(shares) > 1 else None,
        curve=banded_curve(by_seed),
        **own,
    )
    reason = None if shares else "not scored on these lengths"
    return Entry(method=contender.method, measurement=measurement, reason=reason)


def _of_training(runs: Sequence[RunResult]) -> dict[str, Any]:
    settings, reach = runs[0].settings, median_reach(runs)
    in_distribution = median(run.harder_bins[0].exact_match for run in runs)
    return {
        **settings.model_dump(include={"arch", "pe", "train_length"}),
        **settings.training.model_dump(
            include={"steps", "batch_size", "learning_rate", "muon_rate"}
        ),
        "seeds": tuple(run.settings.seed for run in runs),
        "in_distribution": in_distribution,
        "fitted": in_distribution >= FITS_AT_LEAST,
        "reach": reach and reach.length,
        "reach_is_lower_bound": bool(reach and reach.limit),
        "parameters": runs[0].parameters,
        "width": None if "width" in settings.model.unused else settings.model.width,
        "seconds": round(median(run.seconds for run in runs), 1),
    }


def _notes(groups: Sequence[Sequence[Contender]]) -> Iterator[str]:
    rivals = [[each.runs[0] for each in group if each.runs] for group in groups]
    if rivals := [runs for runs in rivals if len(runs) > 1]:
        unequal = [
            name
            for name, term in _TERMS.items()
            if any(len(set(map(term, runs))) > 1 for runs in rivals)
        ]
        if equal := [name for name in _TERMS if name not in unequal]:
            yield f"Within a row, methods share their {enumerated(equal)}."
        if unequal:
            yield f"They differ in their {enumerated(unequal)}."
        sizes = ([run.parameters for run in runs] for runs in rivals)
        ratio = max(max(each) / min(each) for each in sizes)
        verb = "are within" if ratio <= _SIMILAR_SIZES else "differ by up to"
        yield f"Their parameter counts {verb} a factor of {ratio:.1f}."
        chosen = [each.has_chosen_rate for group in groups for each in group if each.runs]
        if any(chosen):
            yield (
                f"{'Each method' if all(chosen) else 'Where no rate was given, a method'} has its "
                "recipe's learning rate if that fitted the training lengths, and otherwise the "
                "best of 1/3, 1 and 3 times that rate on those lengths."
            )
        else:
            yield "Learning rates are as given, or those of each method's recipe."
    if any(each.evaluation for group in groups for each in group):
        yield "Models that were only scored had training data and budgets of their own."
