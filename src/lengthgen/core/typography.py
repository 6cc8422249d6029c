"""Undoing what a word processor or a paper did to code."""

import re
from collections.abc import Callable
from typing import TypeVar

from lengthgen.core.errors import LengthgenError
from lengthgen.core.source import Source

_Parsed = TypeVar("_Parsed")

EPSILONS = frozenset("\u03b5\u03f5\U0001d700\U0001d716")
"""LaTeX prints `\\epsilon` and `\\varepsilon` as different characters, upright or italic."""

_PLAIN = {
    "≤": "<=",
    "⩽": "<=",
    "≥": ">=",
    "⩾": ">=",
    "≠": "!=",
    "\u2212": "-",
    "\u2217": "*",
    "\u00d7": "*",
}
# An unclosed string counts as one too, so that no text is scanned twice.
_STRING_OR_COMMENT = "|".join(
    [
        *(rf"{mark}{{3}}(?:\\[\s\S]?|[^\\])*?(?:{mark}{{3}}|\Z)" for mark in "\"'"),
        *(rf"{mark}(?:\\.|[^\n{mark}])*+{mark}?" for mark in "\"'"),
        "#.*",
    ]
)
_DOUBLE, _SINGLE = "\u201c\u201d\u201e", "\u2018\u2019"
_PIECE = re.compile(
    rf"{_STRING_OR_COMMENT}"
    rf"|[{_DOUBLE}](?P<double>[^\n{_DOUBLE}\"]*+)[{_DOUBLE}\"]"
    rf"|[{_SINGLE}](?P<single>[^\n{_SINGLE}']*+)[{_SINGLE}']"
    rf"|[{''.join(_PLAIN)}]"
)


def parse_typeset(parse: Callable[[Source], _Parsed], source: Source) -> _Parsed:
    """Parse Python, JSON or TOML that may have curly quotes and typeset signs.

    They are straightened only if `parse` raises a `LengthgenError`, so valid code never changes.
    """
    try:
        return parse(source)
    except LengthgenError:
        plain = _straightened(source.text)
        if plain == source.text:
            raise
    return parse(Source(source.name, plain))


def _straightened(code: str) -> str:
    """Python, JSON or TOML with plain quotes and signs. Strings and comments stay as they are.

    >>> print(_straightened("f(“≤”) ≤ 3  # x ≤ 3"))
    f("≤") <= 3  # x ≤ 3
    """
    return code if code.isascii() else _PIECE.sub(_plain, code)


def _plain(piece: re.Match[str]) -> str:
    if piece.lastgroup is None:
        return _PLAIN.get(piece[0], piece[0])
    mark = '"' if piece.lastgroup == "double" else "'"
    return mark + piece[piece.lastgroup] + mark
