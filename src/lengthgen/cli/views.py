"""Results as plain text."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from lengthgen.core.wording import percent, shorten

if TYPE_CHECKING:
    from lengthgen.core import records

_WIDTH = 96


def _paragraph(text: str) -> str:
    return textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False)


def _table(rows: Sequence[Sequence[str]], *, left: int) -> str:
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
        _paragraph(result.description),
        _paragraph(result.reason),
    ]
    if result.program:
        parts.append("\n" + textwrap.indent(result.program.rstrip(), "    "))
    if result.witness:
        parts.append("\n" + _paragraph(f"Witness: {result.witness}"))
    parts += ["\n" + _paragraph(f"Assumption: {each}") for each in result.assumptions]
    return "\n".join(parts)


def catalogue(tasks: Iterable[records.TaskInfo]) -> str:
    rows = [(task.name, ", ".join(task.formats), task.description) for task in tasks]
    return _table([("task", "formats", "description"), *rows], left=3)


def example(drawn: records.Example) -> str:
    return f"{_word(drawn.prompt)}  ->  {_word(drawn.answer)}"


def word_result(result: records.WordResult) -> str:
    if result.output is None:
        line = f"{'accept' if result.accepted else 'reject'}  {shorten(_word(result.word), 200)}"
    else:
        line = f"{_word(result.word)}  ->  {_word([_value(each) for each in result.output])}"
    if result.trace is None or not result.word:
        return line
    rows = [["position", *map(str, range(len(result.word)))], ["token", *result.word]]
    rows += [[name, *map(_value, values)] for name, values in result.trace.items()]
    return f"{line}\n{_table(rows, left=1)}"


def _value(value: records.Value | str) -> str:
    if isinstance(value, bool):
        return "T" if value else "."
    return "{" + ",".join(value) + "}" if isinstance(value, tuple) else str(value)


def program_check(name: str, result: records.ProgramCheck) -> str:
    features = {
        "periodic": f"periodic (period {result.period})",
        "local": f"local ({result.look_back} back)",
    }
    needs = ", ".join(features[each] for each in result.needs or ()) or "none"
    rows = [(field, str(getattr(result, field))) for field in ("kind", "rules", "size", "depth")]
    return f"{name}: ok\n" + _table([*rows, ("positions", needs)], left=2)


def scores(results: Sequence[records.Score]) -> str:
    first = results[0]
    rows = [
        (
            f"{each.length_min}-{each.length_max}",
            str(each.examples),
            percent(each.exact_match),
            percent(each.token_accuracy),
        )
        for each in results
    ]
    table = _table([("lengths", "examples", "exact match", "token accuracy"), *rows], left=1)
    return (
        f"{first.task} (pe {first.pe}, seed {first.seed}), predicted: {first.prediction}\n{table}"
    )


def trained(model: records.TrainedModel) -> str:
    remark = "" if model.run.fitted else "\nThe model did not fit its training lengths."
    return f"{scores(model.scores)}{remark}\n\nModel: {model.directory}"


def study(result: records.Study) -> str:
    rows = [("task", "pe", "predicted", "measured", "median exact match by length")]
    for finding in result.findings:
        by_bin = zip(finding.runs[0].bins, finding.exact_match, strict=True)
        curve = "  ".join(f"{b.length_min}-{b.length_max}: {percent(share)}" for b, share in by_bin)
        theory = finding.verdict
        rows.append((shorten(theory.task), theory.pe, theory.prediction, finding.outcome, curve))
    return f"{_paragraph(result.answer)}\n\n{_table(rows, left=5)}\n\nReport: {result.report}"
