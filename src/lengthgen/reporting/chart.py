"""The charts of a study, as SVG. No text of the user's goes into them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from lengthgen.reporting.axes import COLOURS, FAINT, as_svg, length_axes, quieten, shade
from lengthgen.results.curves import curve
from lengthgen.results.records import Finding
from lengthgen.results.training_curve import CurvePoint

_LEAST_LOSS = 1e-6
_MARKERS = "os^Dv"
_ERROR_MARK: dict[str, Any] = {"marker": "x", "markersize": 5, "linestyle": "none"}
_ERRORS_AT, _ERRORS_APART = 1.06, 0.035


def accuracy_chart(finding: Finding, identifier: str) -> str:
    return as_svg(lambda: _draw(finding), identifier)


def _draw(finding: Finding) -> Figure:
    runs, errors = finding.runs, dict(finding.shortest_errors)
    settings = runs[0].settings
    figure, axes = length_axes(settings.test_length)
    shade(axes, "trained", settings.train_length)
    for number, run in enumerate(runs):
        colour = COLOURS[number % len(COLOURS)]
        if error := errors.get(run.settings.seed):
            # Above the curves, and a little apart, so that seeds with one length all show.
            height = _ERRORS_AT + _ERRORS_APART * sorted(errors).index(run.settings.seed)
            axes.plot(error.length, height, color=colour, **_ERROR_MARK)
        axes.plot(
            *curve(run.harder_bins),
            color=colour,
            marker=_MARKERS[number % len(_MARKERS)],
            linestyle="-" if run.fitted else ":",
            linewidth=1.3,
            markersize=4,
            markerfacecolor="none",
            label=f"seed {run.settings.seed}" + ("" if run.fitted else " (did not fit)"),
        )
    bins = runs[0].harder_bins
    axes.stairs(
        [each.commonest_answer for each in bins],
        [0, *(each.length_max + 0.5 for each in bins)],
        baseline=None,
        color=FAINT,
        linestyle="--",
        label="constant answer",
    )
    if errors:
        axes.plot([], [], color=FAINT, label="shortest error found", **_ERROR_MARK)
    top = _ERRORS_AT + _ERRORS_APART * len(errors) if errors else 1.04
    axes.set_ylim(top=top)
    axes.set_yticks(np.linspace(0, 1, 6))
    if len(runs) <= len(COLOURS):
        across = 4 if all(run.fitted for run in runs) and not errors else 3
        figure.legend(loc="outside upper center", ncols=across, frameon=False, fontsize=9)
    return figure


def training_chart(curves: Sequence[Sequence[CurvePoint]], identifier: str) -> str:
    """Loss and accuracy by step, for each seed. Empty if no run kept a curve."""
    return as_svg(lambda: _draw_training(curves), identifier) if any(curves) else ""


def _draw_training(curves: Sequence[Sequence[CurvePoint]]) -> Figure:
    figure = Figure(figsize=(5.6, 1.9))
    figure.subplots_adjust(left=0.1, right=0.97, top=0.86, bottom=0.24, wspace=0.3)
    loss, accuracy = figure.subplots(1, 2)
    for number, points in enumerate(curves):
        steps, style = [each.step for each in points], {"color": COLOURS[number % len(COLOURS)]}
        loss.plot(steps, [max(each.loss, _LEAST_LOSS) for each in points], lw=1, **style)
        accuracy.plot(steps, [each.accuracy for each in points], lw=1, **style)
    loss.set_yscale("log")
    loss.yaxis.set_major_formatter("{x:g}")  # the default one typesets mathematics, slowly
    loss.yaxis.set_minor_locator(NullLocator())
    accuracy.set_ylim(-0.02, 1.04)
    accuracy.yaxis.set_major_formatter(PercentFormatter(1))
    for axes, title in ((loss, "training loss"), (accuracy, "exact match on the batch")):
        axes.set_title(title, fontsize=10)
        axes.set_xlabel("step")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=4))
        quieten(axes)
    return figure
