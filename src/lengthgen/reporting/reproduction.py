"""A reproduction as files: one offline page, and each figure on its own."""

from pathlib import Path

from markupsafe import Markup

from lengthgen.core.files import make_directory, write_atomically
from lengthgen.reporting.figures import experiment_figure
from lengthgen.results.comparison import caption, comparison
from lengthgen.results.markup import templates
from lengthgen.results.records import FAILS_AT_MOST, FITS_AT_LEAST
from lengthgen.results.reproductions import Reproduction


def write_pages(reproduction: Reproduction, page: Path) -> None:
    figures = {
        each.name: Markup(experiment_figure(each))
        for each in reproduction.experiments
        if each.cases
    }
    make_directory(page.parent / "figures")
    for name, svg in figures.items():
        write_atomically(page.parent / "figures" / f"{name}.svg", svg)
    template = templates("lengthgen.reporting").get_template("reproduction.html.jinja")
    text = template.render(
        has_report=any(each.measure != "error" for each in reproduction.experiments),
        reproduction=reproduction,
        figures=figures,
        caption=caption,
        comparison=comparison,
        fits_at=FITS_AT_LEAST,
        cut=FAILS_AT_MOST,
    )
    write_atomically(page, text)
