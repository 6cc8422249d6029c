"""Exact match against length, as SVG. No text of the user's goes into it."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from lengthgen.reporting.axes import COLOURS, FAINT, as_svg, length_axes, shade
from lengthgen.results.curves import curve
from lengthgen.results.records import Finding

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
            *curve(run.bins),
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
