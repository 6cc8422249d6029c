"""A comparison of methods, in the same words in a terminal, a page and LaTeX."""

from typing import NamedTuple

from lengthgen.core.wording import percent, shorten
from lengthgen.results.comparison import Comparison, Entry, Measurement, Row
from lengthgen.results.views.blocks import Cell, Code, Group, Paragraph, Table, View, line, view

UNFITTED = "†"
_ABSENT = "\u2013"


class Shown(NamedTuple):
    """The parts of a cell."""

    score: str
    interval: str = ""
    details: str = ""
    mark: str = ""
    is_best: bool = False


def shown(comparison: Comparison, row: Row, entry: Entry) -> Shown:
    measured = entry.measurement
    if measured is None or measured.exact_match is None:
        return Shown(_ABSENT, mark=str(comparison.reasons.index(str(entry.reason)) + 1))
    return Shown(
        score=_number(measured.exact_match),
        interval=f"[{', '.join(map(_number, measured.interval))}]" if measured.interval else "",
        details=_details(measured),
        mark=UNFITTED if measured.fitted is False else "",
        is_best=row.is_best(entry),
    )


def _number(share: float) -> str:
    return percent(share).removesuffix("%")


def _details(measured: Measurement) -> str:
    reach, parameters, seconds = measured.reach, measured.parameters, measured.seconds
    parts = [
        _ABSENT if reach is None else f"{'≥' if measured.reach_is_lower_bound else ''}{reach}",
        _ABSENT if parameters is None else abbreviated(parameters),
        _ABSENT if seconds is None else _duration(seconds),
    ]
    return "" if set(parts) == {_ABSENT} else " / ".join(parts)


def abbreviated(count: int) -> str:
    """
    >>> [abbreviated(each) for each in (950, 1_840, 25_600, 999_900, 124_439_808)]
    ['950', '1.8k', '26k', '1.0M', '124M']
    """
    for unit, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if count >= unit - unit / 2_000:
            return f"{count / unit:.{int(count < 9.95 * unit)}f}{suffix}"
    return str(count)


def _duration(seconds: float) -> str:
    if seconds >= 6_000:
        return f"{seconds / 3_600:.1f} h"
    return f"{seconds / 60:.0f} min" if seconds >= 600 else f"{seconds:.{int(seconds < 9.95)}f} s"


def lengths(row: Row) -> str:
    """Those of training, and those that the row is scored on."""
    tested = "\u2013".join(map(str, dict.fromkeys([row.length_min, row.length_max])))
    trained = "" if row.train_length is None else f"{row.train_length} → "
    return trained + tested + (", hard" if row.inputs == "hard" else "")


def caption(comparison: Comparison) -> str:
    measured = [e.measurement for row in comparison.rows for e in row.entries if e.measurement]
    counts = sorted({len(each.seeds) for each in measured if each.interval})
    text = "Exact match (%) on the lengths under each task (training length → test lengths)"
    if counts:
        seeds = " to ".join(map(str, dict.fromkeys([counts[0], counts[-1]])))
        interval = "range" if counts[-1] < 6 else "95% interval"
        if counts[0] < 6 <= counts[-1]:
            interval += ", or below six seeds the range"
        text += f": median [{interval}] over {seeds} seeds"
        if not all(each.interval for each in measured):
            text += ", or one seed where there are no brackets"
    text += (
        ". Below it: reach (the longest length up to which exact match stays at 95%) / "
        "parameters / training time of one seed."
    )
    if any(row.inputs == "hard" for row in comparison.rows):
        text += " Hard: on the task's hard test inputs."
    return text


def footnotes(comparison: Comparison) -> list[tuple[str, str]]:
    """Each mark, with its meaning."""
    notes = [(str(number), text) for number, text in enumerate(comparison.reasons, start=1)]
    entries = ((row, entry) for row in comparison.rows for entry in row.entries)
    if any(shown(comparison, *each).mark == UNFITTED for each in entries):
        notes.insert(0, (UNFITTED, "did not fit its training lengths"))
    return notes


@view.register
def _comparison(comparison: Comparison) -> View:
    """A method to a line, since a terminal has room for few columns."""
    rows: list[list[Cell]] = []
    for row in comparison.rows:
        heads: list[Cell] = [Code(shorten(row.title)), lengths(row)]
        for entry in row.entries:
            cell = shown(comparison, row, entry)
            score = " ".join(filter(None, [cell.score, cell.interval, _bracketed(cell.mark)]))
            rows.append([*heads, Code(shorten(entry.method)), score, cell.details])
            heads = ["", ""]
    header = ["task", "lengths", "method", "exact match (%)", "reach / parameters / time"]
    marks = [Paragraph(f"{_bracketed(mark)} {text}") for mark, text in footnotes(comparison)]
    return [
        Table(rows, header),
        Group(marks),
        Paragraph(" ".join(comparison.notes), style="faint"),
        line("Report: ", Code(comparison.report)) if comparison.report else None,
    ]


def _bracketed(mark: str) -> str:
    return f"({mark})" if mark.isdigit() else mark
