"""Activations and product functions as heat maps."""

import io
import math
import warnings
from collections.abc import Sequence

import numpy as np
from matplotlib import style
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from lengthgen.core.wording import shorten
from lengthgen.inspection.activations import Array

MAX_PANELS = 64
_MAX_LABELS = 64
_PANELS_ACROSS = 4


def heat_maps(
    title: str,
    panels: Sequence[Array],
    rows: Sequence[str] | str,
    columns: Sequence[str] | str,
    captions: Sequence[str] = (),
    *,
    one_scale: bool = True,
) -> bytes:
    """A PNG. An axis has a name, or a label for each entry. What is not finite is grey."""
    shown = [np.ma.masked_invalid(panel) for panel in panels[:MAX_PANELS]]
    if len(shown) < len(panels):
        title += f" (the first {len(shown)} of {len(panels)})"
    across = min(len(shown), _PANELS_ACROSS)
    down = math.ceil(len(shown) / across)
    wide, tall = (_inches(labels) for labels in (columns, rows))
    signed = any(panel.filled(0).min() < 0 for panel in shown)
    peaks = [float(np.abs(panel.filled(0)).max()) or 1.0 for panel in shown]

    # Tokens are text, even with a `$` in them or without a glyph in the font.
    with style.context(["default", {"text.parse_math": False}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        size = (across * wide + 1.5 + _margin(rows), down * tall + 0.5 + _margin(columns))
        figure = Figure(figsize=size, layout="constrained")
        figure.suptitle(title)
        for number, panel in enumerate(shown):
            axes = figure.add_subplot(down, across, number + 1)
            peak = max(peaks) if one_scale else peaks[number]
            image = axes.imshow(
                panel,
                cmap="RdBu_r" if signed else "Reds",
                vmin=-peak if signed else 0,
                vmax=peak,
                aspect="auto",
            )
            axes.set_facecolor("#e4e6ea")
            axes.set_title(captions[number] if captions else "", fontsize=9)
            _label(axes.xaxis, columns, rotation=90)
            _label(axes.yaxis, rows, rotation=0)
            if not one_scale:
                figure.colorbar(image, ax=axes).ax.tick_params(labelsize=7)
        if one_scale:
            figure.colorbar(image, ax=figure.axes, aspect=20 * down)
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=110, metadata={"Software": None})
    return picture.getvalue()


def _spelt_out(labels: Sequence[str] | str) -> bool:
    return not isinstance(labels, str) and len(labels) <= _MAX_LABELS


def _inches(labels: Sequence[str] | str) -> float:
    return max(3.0, 1 + 0.15 * len(labels)) if _spelt_out(labels) else 3.8


def _margin(labels: Sequence[str] | str) -> float:
    return 0.06 * max(len(shorten(each, 40)) for each in labels) if _spelt_out(labels) else 0.0


def _label(axis: Axis, labels: Sequence[str] | str, rotation: int) -> None:
    axis.set_tick_params(labelsize=8)
    if isinstance(labels, str):
        axis.set_label_text(labels, fontsize=8)
    elif _spelt_out(labels):
        names = [shorten(each, 40) for each in labels]
        axis.set_ticks(range(len(names)), names, rotation=rotation * (max(map(len, names)) > 1))
