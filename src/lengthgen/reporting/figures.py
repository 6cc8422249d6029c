"""A reproduced experiment as a figure: a panel for each task, and a colour for each case."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from lengthgen.reporting.axes import COLOURS, FAINT, as_svg, quieten
from lengthgen.results.reproductions import Case, Experiment, Measure

_MOST_ACROSS, _MOST_WITH_KEYS = 5, 3
_WIDTH, _PANEL_HEIGHT, _LEGEND_HEIGHT = 10.5, 1.75, 0.9
_DASHES: dict[str, Literal["-", "--"]] = {"generalizes": "-", "fails": "--"}
_OTHER_DASHES = "-."
_BELOW_PANEL: dict[str, Any] = {
    "loc": "upper center",
    "bbox_to_anchor": (0.5, -0.15),
    "frameon": False,
    "fontsize": 8,
}
_X_LABELS: dict[Measure, str] = {
    "bins": "input length, in training lengths",
    "ends": "input length",
    "longest": "input length",
    "steps": "steps until no error on the training lengths",
    "error": "window",
}
_Y_LABELS: dict[Measure, str] = {"steps": "", "error": "mean squared error"}


def experiment_figure(experiment: Experiment) -> str:
    return as_svg(lambda: _draw(experiment), experiment.name)


def _draw(experiment: Experiment) -> Figure:
    cases, measure = experiment.cases, experiment.measure
    panels = list(_panels(cases))
    colours = _colours(cases)
    # With more lines than colours, each panel starts afresh and names its own.
    keys_apart = len(colours) > len(COLOURS) and measure != "steps"
    most_across = 1 if measure == "steps" else _MOST_WITH_KEYS if keys_apart else _MOST_ACROSS
    down = -(-len(panels) // most_across)
    across = -(-len(panels) // down)
    height = _LEGEND_HEIGHT + _PANEL_HEIGHT * max(down * (0.6 if measure == "steps" else 1), 1.4)
    height += _LEGEND_HEIGHT * down * keys_apart
    figure = Figure(figsize=(min(_WIDTH, 4.5 + 2 * across), height), layout="constrained")
    for number, own in enumerate(panels, start=1):
        axes = figure.add_subplot(down, across, number)
        axes.set_title(own[0].panel, fontsize=10)
        if keys_apart:
            colours = _colours(own)
            axes.legend(handles=_line_keys(colours), **_BELOW_PANEL)
        if measure == "steps":
            _draw_steps(axes, own)
        elif measure == "error":
            _draw_errors(axes, own, colours)
        else:
            _draw_accuracy(axes, own, colours, relative=measure == "bins")
        quieten(axes)
        axes.tick_params(labelsize=8)
    figure.supxlabel(_X_LABELS[measure], fontsize=10)
    figure.supylabel(_Y_LABELS.get(measure, "exact match"), fontsize=10)
    if measure != "steps":
        _add_legend(figure, ([] if keys_apart else _line_keys(colours)) + _style_keys(cases))
    return figure


def _panels(cases: Sequence[Case]) -> Iterator[list[Case]]:
    """One with more cases than there are colours goes on in the next."""
    for panel in dict.fromkeys(case.panel for case in cases):
        own = [case for case in cases if case.panel == panel]
        for start in range(0, len(own), len(COLOURS)):
            yield own[start : start + len(COLOURS)]


def _colours(cases: Sequence[Case]) -> dict[str, str]:
    return dict(zip(dict.fromkeys(case.line for case in cases), cycle(COLOURS)))


def _draw_accuracy(
    axes: Axes, cases: Sequence[Case], colours: dict[str, str], *, relative: bool
) -> None:
    for case in cases:
        unit, colour = case.train_length if relative else 1, colours[case.line]
        trained, tested = case.train_length / unit, case.test_length / unit
        axes.axvspan(0, trained, color=FAINT, alpha=0.12 / len(cases), linewidth=0)
        lengths = [length / unit for length, _ in case.curve] or [trained]
        shares = [share for _, share in case.curve] or case.medians[:1]
        axes.plot(
            lengths,
            np.array(shares),
            color=colour,
            linestyle=_DASHES.get(str(case.prediction), _OTHER_DASHES),
            marker="." if len(lengths) < 4 else None,
            alpha=0.35 if case.outcome == "did not fit" else 1,
        )
        middles = [number + 0.5 for number in range(len(case.published))]
        _mark_published(axes, middles if relative else [trained, tested], case, colour)
    axes.set(xlim=(0, None), ylim=(-0.07, 1.07), yticks=[0, 0.5, 1])
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=4))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _draw_errors(axes: Axes, cases: Sequence[Case], colours: dict[str, str]) -> None:
    for case in cases:
        windows = range(case.train_length, case.test_length + 1, case.train_length)
        axes.plot(windows, np.array(case.medians), color=colours[case.line], marker=".")
        _mark_published(axes, windows, case, colours[case.line])
        axes.set_xticks(windows)
    axes.set_yscale("symlog", linthresh=1)
    axes.set_ylim(-0.3, 2_000)


def _mark_published(axes: Axes, places: Sequence[float], case: Case, colour: str) -> None:
    for place, value in zip(places, case.published, strict=True):
        if value is not None:
            axes.plot(place, value, marker="o", markersize=5, color=colour, markerfacecolor="none")


def _draw_steps(axes: Axes, cases: Sequence[Case]) -> None:
    for row, case in enumerate(cases):
        steps = [each for (each,) in case.by_seed if each is not None]
        axes.barh(row, case.medians[0] or 0, color=COLOURS[0], alpha=0.3, height=0.6)
        axes.plot(steps, [row] * len(steps), ".", color=COLOURS[0])
        if never := len(case.seeds) - len(steps):
            note = f"{never} of {len(case.seeds)} never"
            axes.text(1, row, note, transform=axes.get_yaxis_transform(), va="center", fontsize=8)
    labels = [
        f"{case.line}" + f" ({case.program_lines} lines)" * bool(case.program_lines)
        for case in cases
    ]
    axes.set_yticks(range(len(cases)), labels)
    axes.set(xlim=(0, None), ylim=(len(cases) - 0.5, -0.5))


def _add_legend(figure: Figure, handles: Sequence[Line2D]) -> None:
    """In as many columns as fit."""
    for across in range(len(handles), 0, -1):
        legend = figure.legend(
            handles=handles, loc="outside upper center", ncols=across, frameon=False, fontsize=9
        )
        if across == 1 or legend.get_window_extent().width <= figure.bbox.width:
            return
        legend.remove()


def _line_keys(colours: dict[str, str]) -> list[Line2D]:
    return [Line2D([], [], color=colour, label=line) for line, colour in colours.items()]


def _style_keys(cases: Sequence[Case]) -> list[Line2D]:
    handles = []
    for prediction, dashes in _DASHES.items():
        if any(case.prediction == prediction for case in cases):
            label = f"predicted: {prediction}"
            handles.append(Line2D([], [], color=FAINT, linestyle=dashes, label=label))
    if any(case.outcome == "did not fit" for case in cases):
        handles.append(Line2D([], [], color=FAINT, alpha=0.35, label="did not fit"))
    if any(value is not None for case in cases for value in case.published):
        hollow = Line2D([], [], color=FAINT, linestyle="", marker="o", label="published")
        hollow.set_markerfacecolor("none")
        handles.append(hollow)
    return handles
