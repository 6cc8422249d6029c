"""Each record's one view, as blocks that `text` draws in a terminal and `html` in a page."""

from lengthgen.results.views import (
    advice,
    comparisons,
    forecasts,
    programs,
    scores,
    studies,
    tasks,
    weights,
)
from lengthgen.results.views.blocks import view

__all__ = [
    "advice",
    "comparisons",
    "forecasts",
    "programs",
    "scores",
    "studies",
    "tasks",
    "view",
    "weights",
]
