"""Results as HTML for Jupyter.

Most kinds of record belong to the layers above, so a view is found by the name of the class: it is
the macro of that name in `notebook.html.jinja`. Any other record is a table of its fields.
"""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import islice
from typing import Any

from markupsafe import Markup
from pydantic import BaseModel

from lengthgen.core.wording import elided
from lengthgen.results.markup import templates

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 50, 100, 5_000
"""A notebook stores all that it shows, so the rest is counted and left out."""


def record_html(record: BaseModel) -> str:
    return str(_views().framed(_view(record)))


def rows_html(rows: Sequence[object]) -> str:
    return str(_views().framed(_view(rows)))


def trace_html(lines: Sequence[Sequence[object]]) -> str:
    return str(_views().framed(_views().turing_trace(lines)))


@cache
def _views() -> Any:
    environment = templates("lengthgen.results")
    environment.filters |= {"view": _view, "changes": _changes}
    limits = {"most_rows": MOST_ROWS, "most_columns": MOST_COLUMNS, "most": MOST_CHARACTERS}
    return environment.get_template("notebook.html.jinja", globals=limits).module


def _view(value: object) -> Markup | str:
    """Plain text is escaped by the template that asked for it."""
    views = _views()
    if isinstance(value, BaseModel):
        own = getattr(views, type(value).__name__, None)
        return Markup(own(value) if own else views.fields(_present(dict(value)), 0))
    if isinstance(value, Mapping):
        shown = dict(islice(value.items(), MOST_ROWS))
        return Markup(views.fields(shown, len(value) - len(shown)))
    if isinstance(value, list | tuple):
        return _sequence(value)
    if isinstance(value, str):
        return Markup(views.text(value))
    return f"{value:.4g}" if isinstance(value, float) else elided(str(value), MOST_CHARACTERS)


def _sequence(values: Sequence[Any]) -> Markup:
    views, shown = _views(), values[:MOST_ROWS]
    kinds = {type(each) for each in shown}
    if len(kinds) != 1 or not isinstance(shown[0], BaseModel):
        return Markup(views.plain_list(values))
    if own := getattr(views, f"{kinds.pop().__name__}_list", None):
        return Markup(own(values))
    present = {name for each in shown for name in _present(dict(each))}
    columns = [name for name in type(shown[0]).model_fields if name in present]
    return Markup(views.record_table(values, columns))


def _present(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value not in (None, (), {})}


def _changes(line: Sequence[object], before: Sequence[object]) -> list[bool]:
    """For each token that is shown, whether it is new in this line."""
    if len(line) == len(before):  # a tape, whose cells stay in place
        return [new != old for new, old in zip(line[:MOST_COLUMNS], before, strict=False)]
    line = line[:MOST_COLUMNS]
    matcher = SequenceMatcher(a=before[: 2 * MOST_COLUMNS], b=line, autojunk=False)
    kept = {
        n for _, start, size in matcher.get_matching_blocks() for n in range(start, start + size)
    }
    return [place not in kept for place in range(len(line))]
