"""`results.csv`."""

import csv
import io
from collections.abc import Sequence

from lengthgen.core.records import SCRATCHPAD_SCORES, Score


def render_csv(scores: Sequence[Score]) -> str:
    """A scratchpad's scores get columns only if some task has them. A sweep's settings follow."""
    rows = [score.model_dump(exclude={"settings"}) | (score.settings or {}) for score in scores]
    absent = {"settings", *SCRATCHPAD_SCORES}.difference(*rows)
    varied = (name for score in scores for name in score.settings or ())
    columns = [name for name in dict.fromkeys([*Score.model_fields, *varied]) if name not in absent]
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _as_text(cell) for name, cell in row.items()} for row in rows)
    return text.getvalue()


def _as_text(cell: object) -> object:
    """Keeps a spreadsheet from running a task's name, such as the regex `=a*`, as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
