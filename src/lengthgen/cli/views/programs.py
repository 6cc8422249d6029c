"""Programs that were run, checked or learned."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lengthgen.cli.views.layout import paragraph, table, word
from lengthgen.core.wording import shorten

if TYPE_CHECKING:
    from lengthgen import Learned
    from lengthgen.results import records


def word_result(result: records.WordResult) -> str:
    if result.generated is not None:
        line = f"{word(result.word)}  ->  {word([_value(each) for each in result.generated])}"
    elif result.output is None:
        line = f"{'accept' if result.accepted else 'reject'}  {shorten(word(result.word), 200)}"
    else:
        line = f"{word(result.word)}  ->  {word([_value(each) for each in result.output])}"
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


def learned(result: Learned) -> str:
    return "\n".join(filter(None, [result.program, paragraph(result.summary)]))
