"""Exact match against length, as SVG. No text of the user's goes into it."""

import io
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from lengthgen.core.records import Finding, RunResult

_POINTS_PER_BIN = 12
_SEED_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
_MARKERS = "os^Dv"
_ERROR_MARK: dict[str, Any] = {"marker": "x", "markersize": 5, "linestyle": "none"}
_ERRORS_AT, _ERRORS_APART = 1.06, 0.035
_INK, _FAINT = "#1f2430", "#69707d"


def accuracy_chart(finding: Finding, identifier: str) -> str:
    """`identifier` keeps the ids of this chart apart from those of others on the page."""
    with style.context(["default", {"svg.fonttype": "none", "svg.hashsalt": identifier}]):
        figure = _draw(finding)
        text = io.StringIO()
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    svg = text.getvalue()
    return svg[svg.index("<svg") :].replace('<g id="', f'<g id="{identifier}-')


def _draw(finding: Finding) -> Figure:
    runs, errors = finding.runs, dict(finding.shortest_errors)
    settings = runs[0].settings
    figure = Figure(figsize=(5.6, 3.1), layout="constrained")
    axes = figure.add_subplot()
    axes.axvspan(0, settings.train_length + 0.5, color="#e7ecf3", linewidth=0)
    axes.text(settings.train_length / 2, 0.03, "trained", color=_FAINT, ha="center")
    for number, run in enumerate(runs):
        colour = _SEED_COLOURS[number % len(_SEED_COLOURS)]
        if error := errors.get(run.settings.seed):
            # Above the curves, and a little apart, so that seeds with one length all show.
            height = _ERRORS_AT + _ERRORS_APART * sorted(errors).index(run.settings.seed)
            axes.plot(error.length, height, color=colour, **_ERROR_MARK)
        axes.plot(
            *_curve(run),
            color=colour,
            marker=_MARKERS[number % len(_MARKERS)],
            linestyle="-" if run.fitted else ":",
            linewidth=1.3,
            markersize=4,
            markerfacecolor="none",
            label=f"seed {run.settings.seed}" + ("" if run.fitted else " (did not fit)"),
        )
    bins = runs[0].bins
    axes.stairs(
        [each.commonest_answer for each in bins],
        [0, *(each.length_max + 0.5 for each in bins)],
        baseline=None,
        color=_FAINT,
        linestyle="--",
        label="constant answer",
    )
    if errors:
        axes.plot([], [], color=_FAINT, label="shortest error found", **_ERROR_MARK)
    top = _ERRORS_AT + _ERRORS_APART * len(errors) if errors else 1.04
    axes.set(xlim=(0, settings.test_length + 0.5), ylim=(-0.02, top))
    axes.set_yticks(np.linspace(0, 1, 6))
    axes.set_xlabel("input length", color=_INK)
    axes.set_ylabel("exact match", color=_INK)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=7))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(_FAINT)
    axes.tick_params(colors=_FAINT, labelcolor=_INK)
    if len(runs) <= len(_SEED_COLOURS):
        across = 4 if all(run.fitted for run in runs) and not errors else 3
        figure.legend(loc="outside upper center", ncols=across, frameon=False, fontsize=9)
    return figure


def _curve(run: RunResult) -> tuple[list[float], list[float]]:
    """Neighbouring lengths are pooled, never across bins, so that a point has enough examples."""
    lengths, shares = [], []
    for each in run.bins:
        counts = np.array([(at.length, at.examples, at.correct) for at in each.by_length])
        for pooled in np.array_split(counts, min(_POINTS_PER_BIN, len(counts))):
            lengths.append(float(np.average(pooled[:, 0], weights=pooled[:, 1])))
            shares.append(float(pooled[:, 2].sum() / pooled[:, 1].sum()))
    return lengths, shares
