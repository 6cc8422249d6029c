"""Examples in CSV or TSV under a header, or as `+,word` lines without one."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.source import Source
from lengthgen.core.typography import EPSILONS
from lengthgen.core.wording import shorten
from lengthgen.task.sources.examples.rows import (
    ACCEPTS,
    COMMENT_SIGNS,
    HEADINGS,
    Headings,
    Rows,
    headings_among,
    numbered_lines,
)

_MAX_LINES_ABOVE_HEADER = 20
_SEPARATORS = ",;\t"
_SEPARATOR = re.compile(f"[{_SEPARATORS}]")
_LOOKS_LIKE_A_FORMULA = re.compile(r"'*[=+\-@]")
_SPOILT_BY_A_SPREADSHEET = re.compile(
    r"#NAME\?|#N/A|#(VALUE|REF|ERROR|NUM|DIV/0)!|\d([.,]\d+)?E\+\d\d+"
)
_LABEL_FIRST = Headings(prompt=1, answer=0, labelled=True)


class _Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]
    headings: Headings


def as_cell(text: str) -> str:
    """So that a spreadsheet shows the text and does not run it. Reading undoes this."""
    return f"'{text}" if _LOOKS_LIKE_A_FORMULA.match(text) else text


def _from_cell(cell: str) -> str:
    if "\n" in cell:
        raise LengthgenError(
            f"the quotes around `{shorten(cell.splitlines()[0])}` close on a later line",
            'keep an example on one line, and write a quote inside quotes as `""`',
        )
    if _SPOILT_BY_A_SPREADSHEET.fullmatch(cell):
        raise LengthgenError(
            f"`{shorten(cell)}` is what a spreadsheet made of a cell, and the text is lost",
            "import the column as text, and save it again; if it is meant, use JSON Lines",
        )
    return cell[1:] if cell[:1] == "'" and _LOOKS_LIKE_A_FORMULA.match(cell, 1) else cell


def read_table(source: Source) -> Rows:
    header = _find_header(source)
    headings = header.headings if header else _LABEL_FIRST
    rows = Rows(f"{source.name}:", headings.labelled)
    # Anywhere else, `#` could be the first token of a prompt or an answer.
    has_comments = headings.labelled and headings.answer == 0
    lines = numbered_lines(source.text)
    following = (line for _, line in lines)
    number, comment = 0, None
    without_prompt: dict[str, int] = {}
    try:
        for number, line in lines:
            if (header and number <= header.line) or (number == 1 and line.startswith("sep=")):
                continue
            if has_comments and line.lstrip().startswith(COMMENT_SIGNS):
                comment = comment or number
                continue
            cells = _cells(line, header.separator if header else _separator_in(line), following)
            if not any(cells) or (header and _repeats(header, cells)):
                continue
            prompt, answer = _under(header, cells) if header else _labelled(line, cells)
            rows.add(number, prompt, answer)
            if not prompt and answer.lower() not in ACCEPTS and answer not in EPSILONS:
                without_prompt.setdefault(answer, number)
    except LengthgenError:
        with located(f"{source.name}:{number}"):
            raise
    if comment and not all(label.lower() in ACCEPTS for label in set(rows.answers.cells)):
        raise LengthgenError(
            f"{source.name}:{comment}: this could be a comment, or an example of another class",
            "remove the line, or put its label in double quotes",
        )
    if without_prompt:
        _refuse_footers(rows, without_prompt)
    return rows


def _repeats(header: _Header, cells: list[str]) -> bool:
    """Whether this is the header again, as in files that were joined end to end."""
    if cells == header.cells:
        return True
    # Nearly every row fails this quick test.
    if HEADINGS.isdisjoint(map(str.casefold, cells)):
        return False
    if [cell.casefold() for cell in cells] == [cell.casefold() for cell in header.cells]:
        return True
    if len(HEADINGS.intersection(map(str.casefold, cells))) > 1 and headings_among(cells):
        raise LengthgenError(
            f"this looks like a header, but differs from the one in line {header.line}",
            "keep one header, with every row in its order; if this is an example, use JSON Lines",
        )
    return False


def _refuse_footers(rows: Rows, lines_by_answer: dict[str, int]) -> None:
    """A blank prompt is the empty one only if its answer is an ordinary one."""
    pairs = zip(rows.prompts.cells, rows.answers.cells, strict=True)
    ordinary = {answer for prompt, answer in pairs if prompt and answer in lines_by_answer}
    for answer, line in lines_by_answer.items():
        if answer not in ordinary:
            raise LengthgenError(
                f"{rows.place_prefix}{line}: `{shorten(answer)}` has no prompt",
                "remove a note or a row of totals, and write `ε` for an empty prompt",
            )


def _find_header(source: Source) -> _Header | None:
    titles = 0
    for number, line in numbered_lines(source.text):
        if not line.strip() or line.lstrip().startswith(COMMENT_SIGNS):
            continue
        for separator in filter(line.__contains__, _SEPARATORS):
            cells = []
            with suppress(LengthgenError):  # a title need not be CSV
                cells = _cells(line, separator, iter(()))
            with located(f"{source.name}:{number}"):
                if headings := headings_among(cells):
                    return _Header(number, separator, cells, headings)
        titles += 1
        is_example = _SEPARATOR.split(line, maxsplit=1)[0].strip(' "').lower() in ACCEPTS
        if is_example or titles > _MAX_LINES_ABOVE_HEADER:
            break
    return None


def _separator_in(line: str) -> str:
    return found[0] if (found := _SEPARATOR.search(line)) else ","


def _cells(line: str, separator: str, following: Iterator[str]) -> list[str]:
    if '"' not in line:  # the csv module has a limit on the length of a cell
        cells = line.split(separator)
    else:
        lines = chain([line.rstrip(" \n") + "\n"], following)
        try:
            cells = next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error as error:
            raise LengthgenError(f"this is not a line of CSV: {error}") from None
    return [cell.strip() for cell in cells]


def _under(header: _Header, cells: list[str]) -> tuple[str, str]:
    prompt, answer, _ = header.headings
    width = len(header.cells)
    if len(cells) != width or not header.cells[-1]:
        named = max(prompt, answer, *(n for n, name in enumerate(header.cells) if name)) + 1
        # With further columns, a stray separator can push an empty cell off the end.
        if any(cells[named:]) or (len(cells) > width and named > 2):
            raise LengthgenError(
                f"this row has more cells than the {named} of the header in line {header.line}",
                "separate tokens with spaces, and put a cell that has a separator in double quotes",
            )
        if len(cells) <= max(prompt, answer) and (prompt, answer) != (1, 0):
            raise LengthgenError(
                f"this row has fewer cells than the {named} of the header in line {header.line}",
                "give every row a prompt and an answer, separated as in the header",
            )
        cells = [*cells, ""]
    if not cells[answer]:
        raise LengthgenError("the answer is missing", "for an empty answer, write `ε`")
    return _from_cell(cells[prompt]), _from_cell(cells[answer])


def _labelled(line: str, cells: list[str]) -> tuple[str, str]:
    label, word, *rest = *cells, ""
    label = label.removeprefix("'")
    if label.lower() not in ACCEPTS:
        remedy = (
            "write `+,word` or `-,word`, and start a comment with `#`; "
            "or put a header above the rows that names the columns `prompt` and `answer`"
        )
        if "->" in line:
            remedy = "for next-token examples, add `--raspl` to `learn`"
        raise LengthgenError(f"`{shorten(line.strip())}` does not start with a label", remedy)
    if any(rest):
        raise LengthgenError(
            f"`{shorten(line.strip())}` has more than a label and a word",
            "separate tokens with spaces, and put a word that has a comma in double quotes",
        )
    return _from_cell(word), label
