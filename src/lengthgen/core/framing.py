"""What people put around the content of a file: Markdown fences, titles, headers and comments."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

from lengthgen.core.errors import LengthgenError, warn
from lengthgen.core.wording import shorten

Lines: TypeAlias = list[tuple[str, str]]
"""Each line after its place, as `file:line`."""

OWN_LETTERS_OF_A_TITLE = 3
"""With this many letters that no other line has, a line is no part of the content."""

_CODE_FENCE = re.compile(r"\s*+(```[\w-]*+ *+)\n.*\n(```)\s*+", re.DOTALL)


def without_fence(text: str) -> str:
    """Text that was copied from Markdown. Its lines keep their numbers."""
    if fenced := _CODE_FENCE.fullmatch(text):
        return text[: fenced.start(1)] + text[fenced.end(1) : fenced.start(2)]
    return text


def without_comments(lines: Lines) -> Lines:
    """`/` and `#` can be letters too, so the other lines decide what is a comment."""
    if not any(line.startswith(("//", "#")) for _, line in lines):
        return lines
    letters = set[str]().union(*(line for _, line in lines if not line.startswith(("//", "#"))))
    return [(place, line) for place, line in lines if not _is_comment(place, line, letters)]


def _is_comment(place: str, line: str, letters: set[str]) -> bool:
    is_prose = len(set(filter(str.isalpha, line)) - letters) >= OWN_LETTERS_OF_A_TITLE
    if not line.startswith("//"):
        return line.startswith("# ") and is_prose and bool(letters)
    if "/" in letters and not is_prose:
        raise LengthgenError(
            f"{place}: `{shorten(line)}` could be a comment, or a word that starts with `/`",
            "remove a comment; in a word, put a space between the slashes",
        )
    return True


def without_header(lines: Lines, headers: Collection[str]) -> Lines:
    """One column, without its first line if that is among the `headers`."""
    (place, first), *rest = lines
    name = first.strip('"#: ').casefold()
    is_named = not {name, name.removesuffix("s"), name.removesuffix("es")}.isdisjoint(headers)
    # If other lines have all of its letters, it may well be one of them.
    if rest and is_named and set(first).difference(*(line for _, line in rest)):
        warn(f"{place}: `{first}` is skipped as a header")
        return rest
    return lines


def starts_with_a_title(lines: Lines) -> bool:
    (_, first), *rest = lines
    own_letters = set(filter(str.isalpha, first)).difference(*(line for _, line in rest))
    return bool(rest) and len(own_letters) >= OWN_LETTERS_OF_A_TITLE


@contextmanager
def suspecting_a_title(lines: Sequence[tuple[str, str]]) -> Iterator[None]:
    """A title is never skipped: a mistyped word would shift every result by a line."""
    try:
        yield
    except LengthgenError as error:
        if len(lines) < 2 or not error.message.startswith(f"{lines[0][0]}: "):
            raise
        remedy = "; ".join(filter(None, [error.remedy, "if this line is a title, remove it"]))
        raise LengthgenError(error.message, remedy) from None
