"""The results of `equiv` and `bound`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lengthgen.cli.views.layout import paragraph, table
from lengthgen.core.wording import listing, shorten

if TYPE_CHECKING:
    from lengthgen.results.programs import Answer, Bound, Equivalence, Runs

_MOST_RUNS = 40
_VERDICTS = {
    "equal": {"equivalent": "equivalent", "different": "different"},
    "subset": {"equivalent": "a subset", "different": "not a subset"},
    "superset": {"equivalent": "a superset", "different": "not a superset"},
    "empty": {"equivalent": "empty", "different": "not empty"},
}


def equivalence(result: Equivalence) -> str:
    verdict = _VERDICTS[result.relation].get(result.verdict)
    headline = f"{verdict}, method {result.method}" if verdict else "unknown"
    names = [shorten(name) for name in result.sides]
    rows = [("alphabet", listing(result.alphabet))]
    if result.witness is not None:
        rows += [("witness", _runs(result.witness)), ("length", f"{result.length:,}")]
        rows += zip(names, map(_answer, result.answers or ()), strict=True)
    parts = [
        f"{' against '.join(names)}: {headline}",
        table(rows, left=2),
        paragraph(result.reason),
    ]
    if result.searched:
        parts += ["Searched:", *(f"  {each}" for each in result.searched)]
    return "\n".join(parts)


def _runs(witness: Runs) -> str:
    runs = [letter if count == 1 else f"{letter}^{count}" for letter, count in witness]
    rest = f" ... ({len(runs):,} runs; `--json` has all)" if len(runs) > _MOST_RUNS else ""
    return " ".join(runs[:_MOST_RUNS]) + rest or "ε"


def _answer(answer: Answer) -> str:
    if isinstance(answer, bool):
        return "accepts" if answer else "rejects"
    return "{" + ",".join(answer) + "}" if isinstance(answer, tuple) else str(answer)


def bound(result: Bound) -> str:
    positions = f" with positions ({', '.join(result.needs)})" if result.needs else ""
    rows = [("fragment", result.fragment + positions)]
    for field in ("size", "depth", "precision", "girth"):
        if (value := getattr(result, field)) is not None:
            rows.append((field, f"{value:,}"))
    rows += [("against", shorten(result.against)), ("bound", result.at_most or "none computable")]
    parts = [table(rows, left=2), paragraph(result.reason), paragraph(f"Source: {result.source}.")]
    return "\n".join(parts)
