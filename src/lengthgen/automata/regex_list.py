"""Files with a regex on each line.

Almost any text is a regex, so what a spreadsheet or a title adds would be read as letters.
"""

import os
import re

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.files import MEGABYTE, read_list
from lengthgen.core.framing import starts_with_a_title
from lengthgen.core.wording import shorten

MAX_REGEX_FILE_BYTES = 10 * MEGABYTE

_HEADERS = ("regex", "regexp", "pattern", "expression", "regular expression", "language", "task")
_COMMENT = ("# ", "// ")  # no regex has a space


def read_regexes(path: str | os.PathLike[str]) -> list[tuple[str, str]]:
    """Each regex, after its place as `file:line`."""
    lines = read_list(path, max_bytes=MAX_REGEX_FILE_BYTES, headers=_HEADERS, comments=_COMMENT)
    place, first = lines[0]
    if starts_with_a_title(lines) and not re.search(r"[*+?|(\[{]", first):
        raise LengthgenError(
            f"{place}: `{shorten(first)}` looks like a title, but would be read as a regex",
            "remove it or put `# ` before it; if it is a regex, put it in brackets",
        )
    for place, pattern in lines:
        with located(place):
            _refuse_cells(pattern)
    return lines


def _refuse_cells(pattern: str) -> None:
    if re.search(r"(?<!\\)[;,]$", pattern):
        raise LengthgenError(
            f"the `{pattern[-1]}` at the end could be a letter, or a spreadsheet's separator",
            f"remove it, or write the letter as `[{pattern[-1]}]`",
        )
    if re.fullmatch("[\"'`“].+[\"'`”]", pattern):
        raise LengthgenError(
            "the quotes around this regex would be read as letters",
            "remove them; if they are letters, put the regex in brackets",
        )
