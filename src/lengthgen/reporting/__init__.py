"""A study as files: one offline HTML page, and a table of scores."""

from pathlib import Path

from lengthgen.core.files import write_atomically
from lengthgen.reporting.page import render_page
from lengthgen.reporting.table import render_csv
from lengthgen.results.records import Study


def write_report(study: Study, directory: Path) -> None:
    write_atomically(directory / "results.csv", render_csv(study.scores))
    write_atomically(Path(study.report), render_page(study))
