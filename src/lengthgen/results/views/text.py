"""Views as plain text."""

import textwrap
from itertools import zip_longest
from typing import assert_never

from lengthgen.core.wording import percent
from lengthgen.results.views import blocks
from lengthgen.results.views.blocks import Block, Cell, View, spell_word, view

_WIDTH = 96


def render(shown: View, between: str = "\n\n") -> str:
    return between.join(filter(None, (_block(each) for each in shown if each)))


def _block(block: Block) -> str:
    match block:
        case blocks.Line(cells):
            return "".join(map(_cell, cells))
        case blocks.Paragraph(text, label):
            text = f"{label}: {text}" if label else text
            if "\n" in text:  # an excerpt of a program, whose carets must stay in place
                return text
            return textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False)
        case blocks.Listing(text, indented):
            return textwrap.indent(text.rstrip(), "    ") if indented else text.rstrip()
        case blocks.Table():
            return _table(block)
        case blocks.Group(parts, indented):
            first, rest = render(parts[:1]), render(parts[1:], "\n")
            rest = textwrap.indent(rest, "   ") if indented else rest
            return "\n".join(filter(None, [first, rest]))
        case blocks.Each(records):
            return "\n\n".join(render(view(each)) for each in records)
        case blocks.Details():
            return ""
        case other:
            assert_never(other)


def _table(table: blocks.Table) -> str:
    rows = [list(map(_cell, row)) for row in (table.header, *table.rows) if row]
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    left = len(widths) if table.left is None else table.left
    return "\n".join(
        "  ".join(
            cell.ljust(width) if column < left else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=False))
        ).rstrip()
        for row in rows
    )


def _cell(cell: Cell) -> str:
    if isinstance(cell, blocks.Tokens):
        return spell_word(cell.tokens) + (" ..." if cell.cut_off else "")
    if isinstance(cell, blocks.Share):
        return percent(cell.value)
    return cell if isinstance(cell, str) else cell.text
