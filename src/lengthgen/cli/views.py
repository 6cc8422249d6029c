"""Results as plain text."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from lengthgen.core.wording import percent, shorten, spelt

if TYPE_CHECKING:
    from lengthgen import Sweep
    from lengthgen.core import records

_WIDTH = 96


def paragraph(text: str) -> str:
    return textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False)


def table(rows: Sequence[Sequence[str]], *, left: int) -> str:
    """The first `left` columns are flush left and the others flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if number < left else cell.rjust(width)
            for number, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )


def _word(tokens: Sequence[str]) -> str:
    return " ".join(tokens) or "ε"


def verdict(result: records.Verdict) -> str:
    parts = [
        f"{result.task} (pe {result.pe}): {result.prediction}, basis {result.basis}",
        paragraph(result.description),
        paragraph(result.reason),
    ]
    if result.program:
        parts.append("\n" + textwrap.indent(result.program.rstrip(), "    "))
    if result.witness:
        text = f"Witness: {result.witness}"
        parts.append("\n" + (text if "\n" in text else paragraph(text)))
    parts += ["\n" + paragraph(f"Assumption: {each}") for each in result.assumptions]
    parts += ["\n" + paragraph(f"Warning: {each}") for each in result.warnings]
    return "\n".join(parts)


def catalogue(tasks: Iterable[records.TaskInfo]) -> str:
    blocks = []
    for task in tasks:
        options = [
            ("formats", task.formats if task.formats != ("plain",) else ()),
            ("inputs", task.inputs),
        ]
        blocks.append([task.name, task.description])
        blocks += [["", f"{label}: {', '.join(names)}"] for label, names in options if names]
    return table(blocks, left=2)


def example(drawn: records.Example) -> str:
    return f"{_word(drawn.prompt)}  ->  {_word(drawn.answer)}"


def word_result(result: records.WordResult) -> str:
    if result.generated is not None:
        line = f"{_word(result.word)}  ->  {_word([_value(each) for each in result.generated])}"
    elif result.output is None:
        line = f"{'accept' if result.accepted else 'reject'}  {shorten(_word(result.word), 200)}"
    else:
        line = f"{_word(result.word)}  ->  {_word([_value(each) for each in result.output])}"
    if result.trace is None or not result.word:
        return line
    rows = [["position", *map(str, range(len(result.word)))], ["token", *result.word]]
    rows += [[name, *map(_value, values)] for name, values in result.trace.items()]
    return f"{line}\n{table(rows, left=1)}"


def _value(value: records.Value | str) -> str:
    if isinstance(value, bool):
        return "T" if value else "."
    return "{" + ",".join(value) + "}" if isinstance(value, tuple) else str(value)


def program_check(name: str, result: records.ProgramCheck) -> str:
    if result.kind == "rasp-l":
        measures = {"rules": result.rules, "size": result.size, "depth": result.depth}
        rendered = table([(label, str(value)) for label, value in measures.items()], left=2)
        return f"{name}: {'RASP-L' if result.ok else 'not RASP-L'}\n{rendered}"
    features = {
        "periodic": f"periodic (period {result.period})",
        "local": f"local ({result.look_back} back)",
    }
    needs = ", ".join(features[each] for each in result.needs or ()) or "none"
    rows = [(field, str(getattr(result, field))) for field in ("kind", "rules", "size", "depth")]
    return f"{name}: ok\n" + table([*rows, ("positions", needs)], left=2)


def scores(results: Sequence[records.Score]) -> str:
    from lengthgen.core.records import SCRATCHPAD_SCORES  # `--help` does without pydantic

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
            ("input", _word(found.prompt)),
            ("right", _word(found.answer)),
            ("model", _word(found.predicted) + " ..." * found.cut_off),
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


def _shortest_errors(finding: records.Finding) -> str:
    lengths = (
        str(each.counterexample.length) if each.counterexample else "none"
        for each in finding.searches.values()
    )
    return f"least length found, by seed: {', '.join(lengths)}"


def _curve(finding: records.Finding, shares: Sequence[float]) -> str:
    by_bin = zip(finding.runs[0].bins, shares, strict=True)
    return "  ".join(f"{b.length_min}-{b.length_max}: {percent(share)}" for b, share in by_bin)


def study(result: records.Study) -> str:
    rows = [("task", "pe", "predicted", "measured", "median exact match by length")]
    for finding in result.findings:
        theory, curve = finding.verdict, _curve(finding, finding.exact_match)
        name = f"{shorten(theory.task)} {spelt(finding.settings)}".rstrip()
        rows.append((name, theory.pe, theory.prediction, finding.outcome, curve))
        if finals := finding.medians("final_answer"):
            rows.append(("  final answers", "", "", "", _curve(finding, finals)))
        if finding.searches:
            rows.append(("  errors", "", "", "", _shortest_errors(finding)))
    ideal = (
        paragraph(f"{shorten(each.verdict.task)} (pe {each.verdict.pe}): {each.ideal_summary}")
        for each in result.findings
        if each.ideal_summary
    )
    parts = [paragraph(result.answer), table(rows, left=5), *dict.fromkeys(ideal), closing(result)]
    return "\n\n".join(parts)


def closing(result: records.Study) -> str:
    left_out = f"Unfinished runs, which are left out: {len(result.unfinished)}\n"
    return left_out * bool(result.unfinished) + f"Report: {result.report}"


def plan(sweep: Sweep) -> str:
    rows = [("task", "pe", "settings", "state", "seed", "steps")]
    rows += [
        (shorten(run.task), run.pe, spelt(run.settings), run.state, str(run.seed), f"{run.steps:,}")
        for run in sweep.runs
    ]
    states = Counter(run.state for run in sweep.runs)
    counts = ", ".join(f"{count:,} {state}" for state, count in states.items())
    return f"{table(rows, left=4)}\n\n{sweep.directory}: {counts}"
