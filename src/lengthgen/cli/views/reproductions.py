"""A reproduction as plain text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lengthgen.cli.views.layout import paragraph, table

if TYPE_CHECKING:
    from lengthgen.results.reproductions import Experiment, Reproduction


def plan(reproduction: Reproduction) -> str:
    rows: list[tuple[str, ...]] = [("experiment", "", "runs", "to do", "PFLOP", "core hours")]
    rows += [(each.name, each.title, *_work(each)) for each in reproduction.experiments]
    rows.append(("all", "", *_work(reproduction)))
    note = (
        f"The runs go in {reproduction.directory}. Experiments share runs. Costs are estimates for "
        "all runs at their full number of steps, and hours are for one CPU core."
    )
    return "\n\n".join([paragraph(reproduction.citation), table(rows, left=2), paragraph(note)])


def _work(planned: Experiment | Reproduction) -> tuple[str, ...]:
    sizes = (f"{n:,.0f}" if n >= 10 else f"{n:.2g}" for n in (planned.petaflop, planned.core_hours))
    return f"{planned.runs:,}", f"{planned.unfinished:,}", *sizes


def results(reproduction: Reproduction) -> str:
    from lengthgen.results.comparison import caption, comparison  # loads pydantic

    parts = []
    for experiment in reproduction.experiments:
        rows = comparison(experiment)
        heading = f"{experiment.title}\n{paragraph(caption(experiment))}"
        parts += [heading, table(rows, left=len(rows[0])), paragraph(experiment.summary)]
    return "\n\n".join([*filter(None, parts), f"Report: {reproduction.report}"])
