"""Rows of cells under a header, whether CSV or a workbook held them."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple, TypeAlias

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.spreadsheets import unescape_formula
from lengthgen.core.typography import EPSILONS
from lengthgen.core.wording import shorten
from lengthgen.results.data_spec import DataSpec
from lengthgen.task.sources.examples.columns import HEADINGS, Columns, columns_among
from lengthgen.task.sources.examples.rows import ACCEPTS, Rows

MAX_LINES_ABOVE_HEADER = 20

Record: TypeAlias = tuple[int, list[str]]
"""The number of a line that is not blank, and its cells, stripped."""

_SPOILT_BY_A_SPREADSHEET = re.compile(
    r"#NAME\?|#N/A|#(VALUE|REF|ERROR|NUM|DATE|DIV/0)!|-?\d([.,]\d+)?E\+\d\d+"
)


class Header(NamedTuple):
    line: int
    columns: Columns
    above: list[Record]


def find_header(file: str, records: Iterable[Record], options: DataSpec) -> Header | None:
    above: list[Record] = []
    for line, cells in islice(records, MAX_LINES_ABOVE_HEADER + 1):
        with located(f"{file}{line}"):
            if columns := columns_among(cells, options):
                return Header(line, columns, above)
        above.append((line, cells))
    return None


def rows_under(file: str, header: Header, records: Iterable[Record]) -> Rows:
    """`records` may start above the header."""
    rows, columns = Rows([file]), header.columns
    without_prompt: dict[str, int] = {}
    for line, cells in records:
        try:
            if line <= header.line or _repeats(header, cells):
                continue
            cells = _as_wide_as(header, cells)
            prompt, answer = text_of(cells[columns.prompt]), text_of(cells[columns.answer])
            if not answer:
                raise LengthgenError("the answer is missing", "for an empty answer, write `ε`")
            columns.add(rows, line, prompt, answer, cells)
        except LengthgenError:
            with located(f"{file}{line}"):
                raise
        if not prompt and answer.lower() not in ACCEPTS and answer not in EPSILONS:
            without_prompt.setdefault(answer, line)
    _refuse_examples_above(header, rows)
    if without_prompt:
        _refuse_footers(rows, without_prompt)
    columns.finish(rows)
    return rows


def text_of(cell: str) -> str:
    if "\n" in cell:
        raise LengthgenError(
            f"the quotes around `{shorten(cell.splitlines()[0])}` close on a later line",
            'keep an example on one line, and write a quote inside quotes as `""`',
        )
    if _SPOILT_BY_A_SPREADSHEET.fullmatch(cell):
        shown = "a date" if cell == "#DATE!" else f"`{shorten(cell)}`"
        raise LengthgenError(
            f"{shown} is what a spreadsheet made of a cell, and the text is lost",
            "import the column as text, and save it again; if it is meant, use JSON Lines",
        )
    return unescape_formula(cell)


def _repeats(header: Header, cells: list[str]) -> bool:
    """Whether this is the header again, as in files that were joined end to end."""
    names, prompt = header.columns.names, header.columns.prompt
    is_named = prompt < len(cells) and cells[prompt].casefold() == names[prompt].casefold()
    if not is_named and HEADINGS.isdisjoint(map(str.casefold, cells)):  # as nearly every row is
        return False
    if any(names) and [each.casefold() for each in cells] == [each.casefold() for each in names]:
        return True
    if len(HEADINGS.intersection(map(str.casefold, cells))) > 1 and columns_among(
        cells, DataSpec()
    ):
        raise LengthgenError(
            f"this looks like a header, but differs from the one in line {header.line}",
            "keep one header, with every row in its order; if this is an example, use JSON Lines",
        )
    return False


def _as_wide_as(header: Header, cells: list[str]) -> list[str]:
    names, prompt, answer = header.columns.names, header.columns.prompt, header.columns.answer
    if len(cells) == len(names) and (names[-1] or not header.line):
        return cells
    if header.line:
        width = max(prompt, answer, *(n for n, name in enumerate(names) if name)) + 1
        model = f"the {width} of the header in line {header.line}"
    else:
        width, model = len(names), f"the {len(names)} of the first row"
    # With further columns, a stray separator can push an empty cell off the end.
    if any(cells[width:]) or (len(cells) > len(names) and width > 2 and header.line):
        raise LengthgenError(
            f"this row has more cells than {model}",
            "separate tokens with spaces, and put a cell that has a separator in double quotes",
        )
    if len(cells) <= max(prompt, answer) and (prompt, answer) != (1, 0):
        raise LengthgenError(
            f"this row has fewer cells than {model}",
            "give every row a prompt and an answer, with the same separator",
        )
    return cells + [""] * (len(names) - len(cells))


def _refuse_examples_above(header: Header, rows: Rows) -> None:
    """A title may have separators too, but no part of it is spelt like a prompt or an answer."""
    letters: list[set[str]] = []
    for line, cells in header.above:
        parts = [part for cell in cells for part in re.split(r"[,;\t]", cell) if part.strip()]
        if len(parts) < 2:
            continue
        letters = letters or [set(" ").union(*side.cells) for side in (rows.prompts, rows.answers)]
        if not rows or any(set(part) <= known for part in parts for known in letters):
            raise LengthgenError(
                f"{rows.files[0]}{line}: this could be an example, but is above the header in "
                f"line {header.line}",
                "move the header to the top; if this is a title, remove it",
            )


def _refuse_footers(rows: Rows, lines_by_answer: dict[str, int]) -> None:
    """A blank prompt is the empty one only if its answer is an ordinary one."""
    pairs = zip(rows.prompts.cells, rows.answers.cells, strict=True)
    ordinary = {answer for prompt, answer in pairs if prompt and answer in lines_by_answer}
    for answer, line in lines_by_answer.items():
        if answer not in ordinary:
            raise LengthgenError(
                f"{rows.files[0]}{line}: `{shorten(answer)}` has no prompt",
                "remove a note or a row of totals, and write `ε` for an empty prompt",
            )
