"""Paragraphs, tables and words."""

import textwrap
from collections.abc import Sequence

_WIDTH = 96


def paragraph(text: str) -> str:
    return textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False)


def table(rows: Sequence[Sequence[str]], *, left: int) -> str:
    """The first `left` columns are flush left and the others flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if number < left else cell.rjust(width)
            for number, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )


def word(tokens: Sequence[str]) -> str:
    return " ".join(tokens) or "ε"
