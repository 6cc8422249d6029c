"""Lists that a table holds as text, as Python, JSON and numpy print them."""

import re

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.wording import shorten
from lengthgen.task.sources.examples.rows import Column, Rows

_QUOTED = r"""'[^']*+'|"[^"]*+\""""
_ITEM = rf"""(?:{_QUOTED}|[^\s,\[\]()'"]++)"""
_WITH_COMMAS = rf"{_ITEM}(?:, *+{_ITEM})*+"
_OF_NUMPY = rf" *+(?:{_QUOTED}|-?[\d.]++)(?: ++(?:{_QUOTED}|-?[\d.]++))*+"
_BRACKETED = re.compile(rf"\[(?:{_WITH_COMMAS}|{_OF_NUMPY})?\]|\((?:{_WITH_COMMAS},?)?\)")
_BARE = re.compile(r"(?:[^ ,]++, ++)++[^ ,]++|(?:-?\d++,)++-?\d++")
_DIGITS = re.compile(r"\d(?:,\d)++")
"""Cut into characters, such a list keeps its items whole."""
_ANY_LIST = re.compile(rf"{_BRACKETED.pattern}|{_WITH_COMMAS}|")
_ITEMS = re.compile(_ITEM)
_SEPARATES = re.compile("[, ]")


def are_lists(rows: Rows, column: Column, *, expected: bool = False) -> bool:
    """Whether every cell is a list in brackets. Raises if they could be lists or plain text.

    `[1]` alone could be text, unless lists are `expected`."""
    if column.has_lists:
        return False
    if all(map(_BRACKETED.fullmatch, filter(None, column.cells))):
        return expected or any(map(_SEPARATES.search, column.cells))
    doubtful = None
    for cell in filter(_SEPARATES.search, column.cells):
        if _DIGITS.fullmatch(cell):
            continue
        if not (_BRACKETED.fullmatch(cell) or _BARE.fullmatch(cell)):
            return False
        doubtful = doubtful or cell
    if doubtful:
        flag = "--tokens" if column is rows.prompts else "--answer-tokens"
        raise LengthgenError(
            f"{rows.place(column.cells.index(doubtful))}: `{shorten(doubtful)}` looks like a "
            "printed list, whose punctuation would become part of its tokens",
            f"choose with `{flag} list` or `{flag} characters`",
        )
    return False


def unpacked(rows: Rows, column: Column) -> Column:
    """The column with each cell's items as its tokens."""
    if column.has_lists:
        return column
    lists = Column()
    for row, cell in enumerate(column.cells):
        try:
            if not _ANY_LIST.fullmatch(cell):
                raise LengthgenError(f"`{shorten(cell)}` is no list", "write it as in `[12, 7]`")
            lists.add([each[1:-1] if each[0] in "'\"" else each for each in _ITEMS.findall(cell)])
        except LengthgenError:
            with located(rows.place(row)):
                raise
    return lists
