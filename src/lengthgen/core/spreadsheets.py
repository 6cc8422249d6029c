"""Keeping a spreadsheet from running the text of a cell as a formula."""

import re

_FORMULA = re.compile(r"'*[=+\-@]")


def escape_formula(text: str) -> str:
    """
    >>> [escape_formula(each) for each in ("=a*", "'=a*", "a=b")]
    ["'=a*", "''=a*", 'a=b']
    """
    return f"'{text}" if _FORMULA.match(text.lstrip()) else text


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell, 1) else cell
