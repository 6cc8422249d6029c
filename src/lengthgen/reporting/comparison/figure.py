"""One task's exact match against length, with the methods overlaid, at a column's width."""

import io
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from lengthgen.core.wording import elided
from lengthgen.results.comparison import CurveBand, Row

COLUMN_WIDTH = 3.25
"""In inches, as in the two-column styles of ICML, ACL and IEEE."""

_FONT = "STIXGeneral"  # matches Times, and comes with matplotlib
_STYLE = {
    "font.family": _FONT,
    "font.size": 8,
    "text.parse_math": False,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.hashsalt": "lengthgen",
}
# Neighbours differ in lightness, and all three cycles in length, so that no style comes back soon.
_COLOURS = ("#000000", "#e69f00", "#0072b2", "#cc79a7", "#007656", "#56b4e9", "#b84500")
_MARKERS = "os^DvPX<>p*h"
_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.3, 1, 1.3), (2.4, 1))
_GREY = "#666666"
_MARKERS_A_LINE = 5
_LOGARITHMIC_FROM = 20
"""Times the training length."""
_AXES_HEIGHT, _LEGEND_LINE = 1.95, 0.135
_LONGEST_TITLE, _LONGEST_LABEL = 48, 44


class Rendered(NamedTuple):
    pdf: bytes
    svg: str


def render_figure(row: Row) -> Rendered:
    """The same row gives the same bytes."""
    with style.context(["default", _STYLE]):
        figure, pdf, svg = _draw(row), io.BytesIO(), io.StringIO()
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        figure.set_layout_engine("none")  # it is laid out by now
        figure.savefig(
            svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    return Rendered(pdf.getvalue(), svg.getvalue())


def line_style(column: int) -> dict[str, Any]:
    """A method looks the same in every figure, and is told apart without its colour."""
    colour = _COLOURS[column % len(_COLOURS)]
    return {
        "color": colour,
        "linestyle": (0, _DASHES[column % len(_DASHES)]),
        "linewidth": 1.1,
        "marker": _MARKERS[column % len(_MARKERS)],
        "markersize": 3.8,
        "markeredgewidth": 0.7,
        "markerfacecolor": "white" if column % 2 else colour,
    }


def _draw(row: Row) -> Figure:
    figure = Figure(figsize=(COLUMN_WIDTH, _AXES_HEIGHT), layout="constrained")
    axes = figure.add_subplot()
    drawn = [
        (column, entry.method, entry.measurement)
        for column, entry in enumerate(row.entries)
        if entry.measurement
    ]
    longest = max(row.length_max, *(measured.curve[-1].length for *_, measured in drawn))
    _frame(axes, row, longest)
    keys = []
    for place, (column, method, measured) in enumerate(drawn):
        _curve(axes, measured.curve, line_style(column), (place + 0.5) / len(drawn))
        label = _printable(method, _LONGEST_LABEL) + ("†" if measured.fitted is False else "")
        keys.append((Line2D([], [], **line_style(column)), label))
    (chance,) = axes.plot(
        [row.length_min - 0.5, row.length_max + 0.5],
        [100 * row.constant_answer] * 2,
        color=_GREY,
        linewidth=0.5,
        zorder=1.5,
    )
    keys.append((chance, "constant answer"))
    if any(measured.fitted is False for *_, measured in drawn):
        keys.append((Line2D([], [], linestyle="none"), "† did not fit"))
    _legend(figure, keys)
    return figure


def _frame(axes: Axes, row: Row, longest: float) -> None:
    axes.set_title(_printable(row.title, _LONGEST_TITLE), fontsize=9, pad=3)
    axes.set_xlabel("Input length" + (" (hard inputs)" if row.inputs == "hard" else ""), labelpad=1)
    axes.set_ylabel("Exact match (%)", labelpad=1)
    axes.set(ylim=(-4, 104), yticks=range(0, 101, 25))
    if row.train_length and longest >= _LOGARITHMIC_FROM * row.train_length:
        axes.set(xscale="log", xlim=(row.train_length / 4, longest * 1.05))
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_xlim(0, longest * 1.015)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=6, steps=[1, 2, 5, 10]))
    if row.train_length:
        start, end = axes.get_xlim()[0], row.train_length + 0.5
        axes.axvspan(start, end, color="#eeeeee", linewidth=0, zorder=0)
        axes.annotate(
            "trained",
            (start, 4),
            xytext=(2.5, 0),
            textcoords="offset points",
            rotation=90,
            va="bottom",
            color=_GREY,
            fontsize=7,
        )


def _curve(axes: Axes, curve: Sequence[CurveBand], look: dict[str, Any], phase: float) -> None:
    """Markers are staggered by `phase`, so that curves which coincide all show."""
    lengths = np.array([each.length for each in curve])
    median, low, high = 100 * np.array([(each.median, each.low, each.high) for each in curve]).T
    axes.fill_between(lengths, low, high, color=look["color"], alpha=0.13, linewidth=0)
    axes.plot(lengths, median, **look)[0].set_marker("")
    scale = axes.xaxis.get_transform()
    places = scale.transform(lengths)
    start = max(places[0], scale.transform(np.array(axes.get_xlim()))[0])
    marked = start + (places[-1] - start) * (np.arange(_MARKERS_A_LINE) + phase) / _MARKERS_A_LINE
    if len(curve) <= _MARKERS_A_LINE:  # too few for a marker to stand between them
        marked = places
    at = scale.inverted().transform(marked), np.interp(marked, places, median)
    axes.plot(*at, zorder=3, **look)[0].set_linestyle("none")


def _legend(figure: Figure, keys: Sequence[tuple[Line2D, str]]) -> None:
    """Below the axes, in as many columns as fit. The figure grows to make room."""
    handles, labels = zip(*keys, strict=True)
    for across in range(min(4, len(keys)), 0, -1):
        legend = figure.legend(
            handles,
            labels,
            loc="outside lower center",
            ncols=across,
            frameon=False,
            fontsize=7.5,
            borderpad=0,
            borderaxespad=0.2,
            columnspacing=1,
            handlelength=2.8,
            handletextpad=0.4,
            labelspacing=0.25,
        )
        if across == 1 or legend.get_window_extent().width <= 0.98 * figure.bbox.width:
            figure.set_figheight(_AXES_HEIGHT + _LEGEND_LINE * -(-len(keys) // across))
            return
        legend.remove()


def _printable(text: str, most: int) -> str:
    """A character that the font lacks is spelt as its code point."""
    glyphs = _glyphs()
    spelt = (c if ord(c) in glyphs and c.isprintable() else f"<U+{ord(c):04X}>" for c in text)
    return elided("".join(spelt), most)


@cache
def _glyphs() -> frozenset[int]:
    return frozenset(get_font(findfont(_FONT)).get_charmap())
