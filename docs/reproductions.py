"""Rewrites the results on the page of reproductions from the records that are kept beside it.

`make docs` runs it, and a test keeps the page current. Directories made by `lengthgen reproduce`
may be given as arguments, and then their records and figures replace the kept ones first.
"""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from lengthgen.core.options import Paper
from lengthgen.results.reproduction_table import caption, comparison
from lengthgen.results.reproductions import REPRODUCTION, Experiment

PAGE = Path(__file__).with_suffix(".md")
KEPT = PAGE.with_suffix("")
MARKER = "<!-- `make docs` writes the rest of this page. -->\n"


def keep(directory: Path) -> None:
    reproduction = REPRODUCTION.read(directory)
    shutil.rmtree(KEPT / reproduction.paper, ignore_errors=True)
    shutil.copytree(directory / "figures", KEPT / reproduction.paper)
    shutil.copy(directory / REPRODUCTION.file_name, KEPT / reproduction.paper)


def table(rows: Sequence[Sequence[str]]) -> str:
    header, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([header, "|---" * len(rows[0]) + "|", *body])


def section(paper: str, experiment: Experiment) -> Iterator[str]:
    yield f"### {experiment.title}"
    yield f"![{experiment.title}]({KEPT.name}/{paper}/{experiment.name}.svg)"
    yield textwrap.fill(f"**Published.** {experiment.published}", 100)
    yield textwrap.fill(f"**What differs here.** {experiment.differences}", 100)
    yield textwrap.fill(f"{experiment.summary} {caption(experiment)}".strip(), 100)
    yield table(comparison(experiment))


def page() -> str:
    parts = [PAGE.read_text("utf-8").partition(MARKER)[0] + MARKER.rstrip()]
    for paper in get_args(Paper):
        done = REPRODUCTION.read(KEPT / paper)
        cost = f"{done.runs} runs, which trained for {done.measured_hours:.1f} hours in all."
        parts += [f"## `{paper}`", textwrap.fill(f"{done.citation}. {cost}", 100)]
        parts += [part for each in done.experiments for part in section(paper, each)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        keep(Path(argument))
    PAGE.write_text(page(), "utf-8")
