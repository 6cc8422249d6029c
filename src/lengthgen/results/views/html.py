"""Views as HTML, for notebooks and reports. Users' text stays text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import assert_never

from markupsafe import Markup, escape

from lengthgen.core.wording import elided, percent
from lengthgen.results.views import blocks
from lengthgen.results.views.blocks import Block, Cell, View, spell, spell_word, view

_GOOD = ("generalizes", "accept", "accepts", "equivalent")
_BAD = ("fails", "reject", "rejects", "different")
_TOKENS_BEFORE_AN_ERROR = 6


def prose(text: str) -> Markup:
    """Escaped text, with `this` set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@dataclass(frozen=True)
class Renderer:
    """Past these sizes, the rest is counted and left out."""

    rows: int
    columns: int
    characters: int

    def render(self, shown: View) -> Markup:
        return _joined(self._block(each) for each in shown if each)

    def _block(self, block: Block) -> Markup:
        match block:
            case blocks.Line(cells):
                return _tag("p", self._cells(cells))
            case blocks.Paragraph(text, label, style):
                lead = _tag("b", f"{label}. ") if label else Markup()
                return _tag("p", lead + prose(elided(text, self.characters)), f"prose {style}")
            case blocks.Listing(text, indented):
                return _tag("pre", elided(text, self.characters), "" if indented else "command")
            case blocks.Table():
                return self._table(block)
            case blocks.Group(parts):
                drawn = self.render(parts[: self.rows])
                return _tag("div", drawn + _more(len(parts) - self.rows, "lines"), "group")
            case blocks.Details(summary, parts):
                return _tag("details", _tag("summary", self._cells(summary)) + self.render(parts))
            case blocks.Each(records):
                shown = records[: self.rows // 10]
                drawn = _joined(self.render(view(each)) for each in shown)
                return drawn + _more(len(records) - len(shown), "results")
            case other:
                assert_never(other)

    def _table(self, table: blocks.Table) -> Markup:
        def row(cells: Sequence[Cell], tag: str) -> Markup:
            drawn = (
                self._table_cell(cell, tag, table.left is not None and column >= table.left)
                for column, cell in enumerate(cells[: self.columns])
            )
            rest = _more(len(cells) - self.columns, "columns")
            return _tag("tr", _joined(drawn) + (rest and _tag("td", rest)))

        head = _tag("thead", row(table.header, "th")) if table.header else Markup()
        if (left_out := len(table.rows) - self.rows) > 0:  # the last row may be the answer
            shown = [*table.rows[: self.rows - 1], ["⋮"], table.rows[-1]]
        else:
            shown = list(table.rows)
        body = _tag("tbody", _joined(row(each, "td") for each in shown))
        whole = _tag("table", head + body, table.style)
        return _tag("div", whole, "scrolls") + _more(left_out, "rows")

    def _table_cell(self, cell: Cell, tag: str, is_number: bool) -> Markup:
        if isinstance(cell, blocks.Share):
            bar = Markup('<td class="number bar" style="background-size: {:.1f}% 100%">{}</td>')
            return bar.format(100 * cell.value, percent(cell.value))
        style = "lit" if isinstance(cell, blocks.Lit) else "number" if is_number else ""
        return _tag(tag, self.cell(cell), style)

    def _cells(self, cells: Iterable[Cell]) -> Markup:
        return Markup().join(map(self.cell, cells))

    def cell(self, cell: Cell) -> Markup:
        match cell:
            case blocks.Code(text):
                return _tag("code", elided(text, self.characters))
            case blocks.Badge(text):
                tone = "good" if text in _GOOD else "bad" if text in _BAD else ""
                return _tag("span", text, f"badge {tone}")
            case blocks.Share(value):
                return escape(percent(value))
            case blocks.Lit(text):
                return escape(text)
            case blocks.Tokens():
                return self._tokens(cell)
            case _:
                return prose(elided(cell, self.characters))

    def _tokens(self, word: blocks.Tokens) -> Markup:
        tokens, marked, cut_off = word
        if marked is None:
            text = elided(spell_word(tokens[: self.columns]), self.characters)
            return _tag("code", text) + _more(len(tokens) - self.columns, "tokens")
        start, stop = max(0, marked - _TOKENS_BEFORE_AN_ERROR), marked + _TOKENS_BEFORE_AN_ERROR + 1
        parts: list[str] = [elided(spell(each), self.characters) for each in tokens[start:stop]]
        if marked < len(tokens):
            parts[marked - start] = _tag("mark", parts[marked - start])
        elif not cut_off:
            parts.append(_tag("mark", "<eos>"))
        if start:
            parts.insert(0, "…")
        if cut_off or stop < len(tokens):
            parts.append("…")
        return _tag("code", Markup(" ").join(parts))


_NOTEBOOK = Renderer(rows=50, columns=100, characters=5_000)
"""A notebook stores all that it shows."""


def for_notebook(shown: View) -> str:
    # The two ignore classes keep MathJax from setting a user's `$` as mathematics.
    body = _tag("style", stylesheet()) + _NOTEBOOK.render(shown)
    return str(_tag("div", body, "lengthgen tex2jax_ignore mathjax_ignore"))


@cache
def stylesheet() -> Markup:
    """For whatever is inside an element of the class `lengthgen`."""
    return Markup(files(__package__).joinpath("views.css").read_text("utf-8"))


def _tag(name: str, content: str, style: str = "") -> Markup:
    classes = Markup(' class="{}"').format(style.strip()) if style else ""
    return Markup("<{0}{1}>{2}</{0}>").format(name, classes, content)


def _joined(parts: Iterable[Markup]) -> Markup:
    return Markup("\n").join(parts)


def _more(count: int, what: str) -> Markup:
    return _tag("span", f" and {count:,} more {what}", "faint") if count > 0 else Markup()
