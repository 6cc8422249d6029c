"""`results.csv`."""

import csv
import io
from collections.abc import Iterable

from lengthgen.core.records import Score


def render_csv(scores: Iterable[Score]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(Score.model_fields), lineterminator="\n")
    writer.writeheader()
    writer.writerows(score.model_dump() | {"task": _as_text(score.task)} for score in scores)
    return text.getvalue()


def _as_text(cell: str) -> str:
    """Keeps a spreadsheet from running a task's name, such as the regex `=a*`, as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
