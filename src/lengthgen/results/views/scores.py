"""One model's scores and errors."""

from collections.abc import Sequence
from itertools import groupby, zip_longest
from statistics import median

from lengthgen.core.wording import shorten, spelt
from lengthgen.results.records import (
    SCRATCHPAD_SCORES,
    Bin,
    Counterexample,
    Falsification,
    Mistake,
    RunResult,
    Score,
    TrainedModel,
)
from lengthgen.results.views.blocks import (
    Badge,
    Cell,
    Code,
    Group,
    Paragraph,
    Share,
    Table,
    Tokens,
    View,
    facts,
    line,
    view,
    view_of_list,
)
from lengthgen.results.views.tasks import method

_MEASURES = {"exact_match": "exact match", "token_accuracy": "token accuracy", **SCRATCHPAD_SCORES}
COUNTING_EOS = "token accuracy, counting <eos>"


def span(lengths: Bin | Score) -> str:
    return f"{lengths.length_min}-{lengths.length_max}"


@view.register
def _score(score: Score) -> View:
    return view([score])


@view_of_list.register
def _scores(_: Score, scores: Sequence[Score]) -> View:
    by_model = groupby(
        scores, lambda each: (each.task, each.arch, each.pe, each.seed, each.settings)
    )
    return [_scores_of_one_model(list(rows)) for _, rows in by_model]


def _scores_of_one_model(scores: Sequence[Score]) -> Group:
    first = scores[0]
    shown = {name: label for name, label in _MEASURES.items() if getattr(first, name) is not None}
    if first.token_accuracy_counts_eos:
        shown["token_accuracy"] = COUNTING_EOS
    rows: list[list[Cell]] = [
        [span(each), str(each.examples), *(Share(getattr(each, name)) for name in shown)]
        for each in scores
    ]
    trained = "" if first.pe == "unknown" else method(first.arch, first.pe)
    model = [trained, f"seed {first.seed}", spelt(first.settings or {})]
    about = f" ({', '.join(filter(None, model))}), predicted: "
    title = line(Code(first.task), about, Badge(first.prediction))
    other = first.trained_on and line("Trained on another task: ", Code(first.trained_on))
    table = Table(rows, ["lengths", "examples", *shown.values()], left=1)
    return Group([title, other or None, table])


@view.register
def _trained(model: TrainedModel) -> View:
    misfit = Paragraph("The model did not fit its training lengths.", style="headline")
    scores = Group([*view(model.scores), None if model.run.fitted else misfit])
    reach = line(f"Reach: length {model.run.reach}") if model.run.reach else None
    return [scores, other_inputs([model.run]), reach, line("Model: ", Code(model.directory))]


def other_inputs(runs: Sequence[RunResult]) -> Table | None:
    """Median exact match on each stress test, in the bins in which it has examples."""
    first = runs[0]
    if not first.stress_tests:
        return None
    bins = [*first.bins, *(each for test in first.stress_tests for each in test.bins)]
    columns = list(dict.fromkeys(map(span, bins)))
    rows: list[list[Cell]] = []
    for tests in zip(*(run.stress_tests for run in runs), strict=True):
        test, medians = (
            tests[0],
            [
                median(each.exact_match for each in bins)
                for bins in zip(*(each.bins for each in tests), strict=True)
            ],
        )
        shares = dict(zip(map(span, test.bins), map(Share, medians), strict=True))
        rows.append([Code(test.inputs), *(shares.get(column, "") for column in columns)])
        if test.baseline_exact_match is not None:
            rows.append([f"  {test.baseline}", Share(test.baseline_exact_match)])
    return Table(rows, ["other inputs", *columns], left=1)


def error(wrong: Mistake | Counterexample) -> Table:
    place, cut_off = first_difference(wrong), getattr(wrong, "cut_off", False)
    right, said = Tokens(wrong.answer, place), Tokens(wrong.predicted, place, cut_off)
    return facts({"input": Tokens(wrong.prompt), "right": right, "model": said})


def first_difference(wrong: Mistake | Counterexample) -> int:
    """An answer that was right but never ended is wrong just after its last token."""
    pairs = enumerate(zip_longest(wrong.answer, wrong.predicted))
    return next((place for place, (right, said) in pairs if right != said), len(wrong.answer))


@view.register
def _falsification(search: Falsification) -> View:
    counts = [*search.searched.items(), (f"in all, in {search.seconds:.1f} s", search.queries)]
    queries = Table([(name, f"{count:,}") for name, count in counts], ["search", "queries"], left=1)
    found = view(search.counterexample) if search.counterexample else []
    return [Paragraph(f"{shorten(search.task)}: {search.summary}"), *found, queries]


@view.register
def _counterexample(found: Counterexample) -> View:
    remarks = [f"Found by {found.found_by} search"]
    if found.found_at > found.length:
        remarks[0] += f" at length {found.found_at}, and shrunk"
    if max(len(found.answer), len(found.predicted)) > 1:
        remarks.append(f"The answers first differ at token {first_difference(found) + 1}")
    if found.final_answer_right is not None:
        final = "right all the same" if found.final_answer_right else "wrong too"
        remarks.append(f"The final answer is {final}")
    return [error(found), Paragraph(". ".join(remarks) + ".", style="faint")]
