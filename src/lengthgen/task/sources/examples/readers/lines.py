"""An example on each line: SCAN's `IN: ... OUT: ...`, or an equation such as `12+30=42`."""

import re
from typing import Literal

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.wording import shorten
from lengthgen.task.sources.examples.readers.base import DataFile, content_lines
from lengthgen.task.sources.examples.rows import Rows

_IN, _OUT = re.compile(r"IN:", re.IGNORECASE), re.compile(r"(?<!\S)OUT:", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;\t]")


def layout_of(line: str) -> Literal["in-out", "equations"] | None:
    if _IN.match(line):
        return "in-out"
    if line.count("=") == 1 and not _SEPARATOR.search(line) and not line.startswith("sep="):
        return "equations"
    return None


def read_in_out(file: DataFile) -> Rows:
    rows = Rows([f"{file.path}:"])
    for number, line in content_lines(file.source.text):
        sides = _OUT.split(line[3:]) if _IN.match(line) else []
        _add(rows, number, line, sides, "IN: prompt OUT: answer")
    return rows


def read_equations(file: DataFile) -> Rows:
    """The `=` is dropped, since a model's input has a separator in its place."""
    rows = Rows([f"{file.path}:"])
    for number, line in content_lines(file.source.text):
        _add(rows, number, line, line.split("="), "prompt=answer")
    return rows


def _add(rows: Rows, number: int, line: str, sides: list[str], shape: str) -> None:
    try:
        if len(sides) != 2 or not all(map(str.strip, sides)):
            raise LengthgenError(
                f"`{shorten(line)}` is not of the form `{shape}`",
                "start a title or a comment with `#`, and write `ε` for an empty side",
            )
        if line[-1] in ",;":
            raise LengthgenError(
                f"the `{line[-1]}` at the end could be a token, or a spreadsheet's separator",
                "remove it; if it is a token, use a table or JSON Lines",
            )
        rows.add(number, *sides)
    except LengthgenError:
        with located(f"{rows.files[0]}{number}"):
            raise
