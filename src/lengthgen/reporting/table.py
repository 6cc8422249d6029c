"""Tables as CSV, whose text no spreadsheet runs."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lengthgen.core.spreadsheets import escape_formula
from lengthgen.results.records import Score


def render_csv(scores: Sequence[Score]) -> str:
    """A scratchpad's scores get columns only if some task has them. A sweep's settings follow."""
    rows = [score.model_dump(exclude={"settings"}) | (score.settings or {}) for score in scores]
    optional = {name for name, field in Score.model_fields.items() if field.default is None}
    fields, absent = list(Score.model_fields), optional.difference(*rows)
    varied = (name for score in scores for name in score.settings or ())
    split = fields.index("settings")  # so that a new field moves no column that scripts know
    names = dict.fromkeys([*fields[:split], *varied, *fields[split:]])
    return csv_text([name for name in names if name not in absent], rows)


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(columns)
    for row in rows:
        cells = [_as_text(row.get(name)) for name in columns]
        # Many spreadsheets also split at these, and would then run `a;=b`.
        splits = any(isinstance(cell, str) and re.search(r"[;\t\r]", cell) for cell in cells)
        quoting: Any = csv.QUOTE_NONNUMERIC if splits else csv.QUOTE_MINIMAL
        csv.writer(text, lineterminator="\n", quoting=quoting).writerow(cells)
    return text.getvalue()


def _as_text(cell: object) -> object:
    return escape_formula(cell) if isinstance(cell, str) else cell
