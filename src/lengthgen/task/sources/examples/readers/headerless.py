"""Tables without a header, in the shapes that leave no doubt about their columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.spreadsheets import unescape_formula
from lengthgen.core.wording import shorten
from lengthgen.results.data_spec import DataSpec
from lengthgen.task.sources.examples.columns import (
    CHOOSE,
    Columns,
    are_numbered,
    listed_names,
    numbered_columns,
)
from lengthgen.task.sources.examples.readers.cells import Header, Record, rows_under
from lengthgen.task.sources.examples.rows import ACCEPTS, Rows

_ROWS_TO_LOOK_AT = 1_000
_FEW_LETTERS = 8
_NAME = re.compile(r"[^\W\d][\w ]*")


def rows_without_header(
    file: str, records: Callable[[], Iterator[Record]], options: DataSpec, *, tabs: bool
) -> Rows:
    sample = list(islice(records(), _ROWS_TO_LOOK_AT))
    if not sample:
        return Rows([file])
    with located(f"{file}{sample[0][0]}"):
        columns = _columns([cells for _, cells in sample], options, tabs=tabs)
    rows = rows_under(file, Header(0, columns, []), records())
    if columns.labelled:
        _require_labels(rows)
    return rows


def is_label(cell: str) -> bool:
    return unescape_formula(cell).lower() in ACCEPTS


def _columns(sample: list[list[str]], options: DataSpec, *, tabs: bool) -> Columns:
    first = sample[0]
    if are_numbered(options):
        columns = numbered_columns(len(first), options)
        answers = [cells[columns.answer] for cells in sample if len(cells) > columns.answer]
        return replace(columns, labelled=all(map(is_label, answers)))
    if options.prompt_column is not None or options.answer_column is not None:
        raise LengthgenError(
            "no header has the columns for the prompt and the answer",
            f"{CHOOSE}, or without a header by both numbers; this line has: {listed_names(first)}",
        )

    width = max(n for n, cell in enumerate(first) if cell) + 1
    labels = [sum(is_label(cells[n]) for cells in sample if n < len(cells)) for n in (0, 1)]
    if is_label(first[0]) and width <= 2 and labels[0] >= labels[1]:
        return Columns(["", ""], prompt=1, answer=0, labelled=True)
    is_a_pair = width == 2 or (width == 3 and _has_categories(sample))
    if width == 2 and is_label(first[1]) and 2 * labels[1] > len(sample):
        if tabs or labels[1] == len(sample):
            return Columns(["", ""], 0, 1, labelled=True, could_be_numbering=True)
    elif tabs and is_a_pair and not _could_be_a_header(sample):
        return Columns([""] * width, 0, 1, labelled=False, could_be_numbering=True)
    raise _unclear(first[:width])


def _has_categories(sample: list[list[str]]) -> bool:
    """Whether a third column is surely no answer: it never varies, or is like COGS's."""
    values = Counter(cells[2] for cells in sample if len(cells) > 2)
    in_snake_case = sum(n for value, n in values.items() if re.fullmatch(r"[a-z]+_\w+", value))
    return len(sample) > 2 and (len(values) == 1 or in_snake_case > 0.9 * len(sample))


def _could_be_a_header(sample: list[list[str]]) -> bool:
    first, *rest = sample
    if not all(map(_NAME.fullmatch, first[:2])):
        return False
    columns = ([cells[n] for cells in rest if n < len(cells)] for n in (0, 1))
    return not all(map(_is_like, first, columns))


def _is_like(cell: str, others: list[str]) -> bool:
    """Any name could be spelt in a large alphabet, so that proves nothing."""
    words = {word for other in others for word in other.split()}
    letters = set().union(*words)
    return set(cell.split()) <= words or (
        set(cell) <= {*letters, " "} and len(letters) <= _FEW_LETTERS
    )


def _unclear(first: list[str]) -> LengthgenError:
    remedy = (
        "write `+,word` or `-,word`, and start a comment with `#`; "
        "or put a header above the rows that names the columns `prompt` and `answer`"
    )
    if len(first) > 1:
        return LengthgenError(
            f"it is not clear which of {listed_names(first)} is the prompt, and which the answer",
            f"{CHOOSE}, by name or, without a header, by number; or {remedy}",
        )
    if "->" in first[0]:
        remedy = "for next-token examples, add `--raspl` to `learn`"
    return LengthgenError(f"`{shorten(first[0])}` does not start with a label", remedy)


def _require_labels(rows: Rows) -> None:
    for row, label in enumerate(rows.answers.cells):
        if label.lower() not in ACCEPTS:
            raise LengthgenError(
                f"{rows.place(row)}: `{shorten(label)}` is no label like those of the other rows",
                "start a comment with `#`; for classes, put a header `label,word` or `word,label`",
            )
