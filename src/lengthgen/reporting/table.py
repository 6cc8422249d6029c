"""`results.csv`."""

import csv
import io
from collections.abc import Sequence

from lengthgen.core.records import SCRATCHPAD_SCORES, Score


def render_csv(scores: Sequence[Score]) -> str:
    """A scratchpad's scores get columns only if some task has them."""
    rows = [score.model_dump() | {"task": _as_text(score.task)} for score in scores]
    absent = set(SCRATCHPAD_SCORES).difference(*rows)
    columns = [name for name in Score.model_fields if name not in absent]
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _as_text(cell: str) -> str:
    """Keeps a spreadsheet from running a task's name, such as the regex `=a*`, as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
