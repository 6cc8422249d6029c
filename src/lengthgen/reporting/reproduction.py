"""A reproduction as files: one offline page, and each figure on its own."""

from collections.abc import Mapping

from markupsafe import Markup

from lengthgen.reporting.figures import experiment_figure
from lengthgen.reporting.templates import render
from lengthgen.results.records import FITS_AT_LEAST, HOLDS_AT_LEAST
from lengthgen.results.reproduction_table import caption, comparison
from lengthgen.results.reproductions import Reproduction


def render_reproduction(reproduction: Reproduction) -> tuple[str, Mapping[str, str]]:
    """The page, and the figure of each experiment by its name."""
    figures = {
        each.name: Markup(experiment_figure(each))
        for each in reproduction.experiments
        if each.cases
    }
    text = render(
        "reproduction",
        has_report=any(each.measure != "error" for each in reproduction.experiments),
        reproduction=reproduction,
        figures=figures,
        caption=caption,
        comparison=comparison,
        fits_at=FITS_AT_LEAST,
        cut=HOLDS_AT_LEAST,
    )
    return text, figures
