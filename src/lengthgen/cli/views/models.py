"""A model's scores and errors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lengthgen.cli.views.layout import paragraph, table, word
from lengthgen.core.wording import percent, shorten

if TYPE_CHECKING:
    from lengthgen.results import records


def scores(results: Sequence[records.Score]) -> str:
    from lengthgen.results.records import SCRATCHPAD_SCORES  # `--help` does without pydantic

    first = results[0]
    labels = {"exact_match": "exact match", "token_accuracy": "token accuracy", **SCRATCHPAD_SCORES}
    shown = {name: label for name, label in labels.items() if getattr(first, name) is not None}
    rows = [
        (
            f"{each.length_min}-{each.length_max}",
            str(each.examples),
            *(percent(getattr(each, name)) for name in shown),
        )
        for each in results
    ]
    rendered = table([("lengths", "examples", *shown.values()), *rows], left=1)
    title = f"{first.task} (pe {first.pe}, seed {first.seed}), predicted: {first.prediction}"
    return f"{title}\n{rendered}"


def trained(model: records.TrainedModel) -> str:
    remark = "" if model.run.fitted else "\nThe model did not fit its training lengths."
    for test in model.run.stress_tests:
        remark += f"\non `{test.inputs}`: " + "  ".join(
            percent(each.exact_match) for each in test.bins
        )
        if test.baseline_exact_match is not None:
            remark += f"  ({test.baseline}: {percent(test.baseline_exact_match)})"
    return f"{scores(model.scores)}{remark}\n\nModel: {model.directory}"


def falsification(result: records.Falsification) -> str:
    parts = [paragraph(f"{shorten(result.task)}: {result.summary}")]
    if found := result.counterexample:
        rows = [
            ("input", word(found.prompt)),
            ("right", word(found.answer)),
            ("model", word(found.predicted) + " ..." * found.cut_off),
        ]
        remarks = [f"Found by {found.found_by} search"]
        if found.found_at > found.length:
            remarks[0] += f" at length {found.found_at}, and shrunk"
        if max(len(found.answer), len(found.predicted)) > 1:
            remarks.append(f"The answers first differ at token {found.first_difference + 1}")
        if found.final_answer_right is not None:
            final = "right all the same" if found.final_answer_right else "wrong too"
            remarks.append(f"The final answer is {final}")
        parts += [table(rows, left=2), paragraph(". ".join(remarks) + ".")]
    counts = [*result.searched.items(), (f"in all, in {result.seconds:.1f} s", result.queries)]
    rows = [(method, f"{count:,}") for method, count in counts]
    return "\n\n".join([*parts, table([("search", "queries"), *rows], left=1)])
