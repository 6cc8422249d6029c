"""The parts of a chart of exact match against length. No text of the user's goes into it."""

import io
from collections.abc import Callable

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
INK, FAINT = "#1f2430", "#69707d"


def as_svg(draw: Callable[[], Figure], identifier: str) -> str:
    """`identifier` keeps the ids of this chart apart from those of others on the page."""
    with style.context(["default", {"svg.fonttype": "none", "svg.hashsalt": identifier}]):
        text = io.StringIO()
        draw().savefig(
            text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    svg = text.getvalue()
    return svg[svg.index("<svg") :].replace('<g id="', f'<g id="{identifier}-')


def length_axes(longest: int) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(5.6, 3.1), layout="constrained")
    axes = figure.add_subplot()
    axes.set(xlim=(0, longest + 0.5), ylim=(-0.02, 1.04))
    axes.set_xlabel("input length", color=INK)
    axes.set_ylabel("exact match", color=INK)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=7))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    quieten(axes)
    return figure, axes


def quieten(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(FAINT)
    axes.tick_params(colors=FAINT, labelcolor=INK)


def shade(axes: Axes, label: str, longest: int) -> None:
    axes.axvspan(0, longest + 0.5, color="#e7ecf3", linewidth=0)
    axes.text(longest / 2, 0.03, label, color=FAINT, ha="center")
