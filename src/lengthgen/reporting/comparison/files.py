"""The files of a comparison, and its part of a page."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

from lengthgen.reporting.comparison.figure import render_figure
from lengthgen.reporting.comparison.latex import render_preview, render_table
from lengthgen.reporting.table import csv_text
from lengthgen.reporting.templates import render
from lengthgen.results.comparison import FOLDER, Comparison, Measurement, Row
from lengthgen.results.views import comparisons

_MOST_FIGURES = 60
_OF_A_ROW = ("task", "setting", "length_min", "length_max", "inputs", "constant_answer")
_OF_A_MEASUREMENT = tuple(
    name for name in Measurement.model_fields if name not in ("exact_match", "interval", "curve")
)


class Rendered(NamedTuple):
    files: dict[str, str | bytes]
    section: Markup


def render_comparison(comparison: Comparison) -> Rendered:
    rows = dict(zip(_file_stems(comparison), comparison.rows[:_MOST_FIGURES], strict=False))
    figures = {stem: render_figure(row) for stem, row in rows.items()}
    latex = render_table(comparison)
    files: dict[str, str | bytes] = {
        "table.tex": latex,
        "table.csv": _table_csv(comparison),
        "curves.csv": _curves_csv(comparison),
        "preview.tex": render_preview("table.tex", [f"{stem}.pdf" for stem in figures]),
    }
    for stem, figure in figures.items():
        files |= {f"{stem}.pdf": figure.pdf, f"{stem}.svg": figure.svg}
    section = render(
        "comparison",
        comparison=comparison,
        words=comparisons,
        figures=[(stem, rows[stem], _inline(each.svg, stem)) for stem, each in figures.items()],
        folder=FOLDER,
        latex=latex,
    )
    return Rendered({f"{FOLDER}/{name}": each for name, each in files.items()}, Markup(section))


def render_comparison_page(comparison: Comparison, section: Markup, command: str) -> str:
    return render("compared", comparison=comparison, section=section, command=command)


def _file_stems(comparison: Comparison) -> Iterator[str]:
    """Safe in any file system, and for `\\includegraphics`."""
    taken = set()
    for row in comparison.rows:
        words = re.findall(r"[a-z0-9]+", f"{row.task.rpartition('/')[2]} {row.setting}".lower())
        stem = first = "-".join(["figure", *words])[:60]
        copy = 1
        while stem in taken:
            copy += 1
            stem = f"{first}-{copy}"
        taken.add(stem)
        yield stem


def _inline(svg: str, identifier: str) -> Markup:
    """With ids that no other figure of the page has. Text is drawn as outlines, so none is left."""
    svg = re.sub(r"(?s)<!--.*?-->|<style.*?</style>", "", svg[svg.index("<svg") :])
    return Markup(re.sub(r'( id="|href="#|url\(#)', rf"\1{identifier}-", svg))


def _named(row: Row, method: str) -> dict[str, object]:
    return {"task": row.task, "setting": row.setting, "method": method}


def _table_csv(comparison: Comparison) -> str:
    columns = [*_OF_A_ROW[:2], "method", *_OF_A_ROW[2:], "exact_match", "low", "high"]
    lines = []
    for row in comparison.rows:
        for entry in row.entries:
            cells = row.model_dump(include=set(_OF_A_ROW)) | entry.model_dump()
            if measured := entry.measurement:
                cells |= measured.model_dump() | {"seeds": " ".join(map(str, measured.seeds))}
                cells["low"], cells["high"] = measured.interval or (None, None)
            lines.append(cells)
    return csv_text([*columns, *_OF_A_MEASUREMENT, "reason"], lines)


def _curves_csv(comparison: Comparison) -> str:
    points = [
        _named(row, entry.method) | point.model_dump()
        for row in comparison.rows
        for entry in row.entries
        for point in (entry.measurement.curve if entry.measurement else ())
    ]
    return csv_text(list(points[0]), points)
