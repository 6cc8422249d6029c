"""Writes each paper's page of results from the record that is kept beside it.

`make docs` runs it, and a test keeps the pages current. Directories made by `lengthgen reproduce`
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

KEPT = Path(__file__).with_suffix("")


def keep(directory: Path) -> None:
    reproduction = REPRODUCTION.read(directory)
    shutil.rmtree(KEPT / reproduction.paper, ignore_errors=True)
    shutil.copytree(directory / "figures", KEPT / reproduction.paper)
    # Local paths mean nothing to a reader.
    placeless = reproduction.model_copy(update={"directory": ".", "report": None})
    REPRODUCTION.write(KEPT / reproduction.paper, placeless)


def table(rows: Sequence[Sequence[str]]) -> str:
    header, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([header, "|---" * len(rows[0]) + "|", *body])


def section(experiment: Experiment) -> Iterator[str]:
    yield f"## {experiment.title}"
    yield f"![{experiment.title}]({experiment.name}.svg)"
    yield textwrap.fill(f"**Published.** {experiment.published}", 100)
    yield textwrap.fill(f"**What differs here.** {experiment.differences}", 100)
    yield textwrap.fill(f"{experiment.summary} {caption(experiment)}".strip(), 100)
    yield table(comparison(experiment))


def page(paper: str) -> str:
    done = REPRODUCTION.read(KEPT / paper)
    seeds = sorted({seed for each in done.experiments for c in each.cases for seed in c.seeds})
    about = (
        f"{done.citation}. {done.runs} runs on seeds from {seeds[0]} up, which trained for "
        f"{done.measured_hours:.1f} hours in all. Written by `make docs`; see "
        "[the method](../../reproductions.md)."
    )
    parts = [f"# `lengthgen reproduce {paper}`", textwrap.fill(about, 100)]
    parts += [part for each in done.experiments for part in section(each)]
    return "\n\n".join(parts) + "\n"


def pages() -> dict[Path, str]:
    return {KEPT / paper / "README.md": page(paper) for paper in get_args(Paper)}


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        keep(Path(argument))
    for path, text in pages().items():
        path.write_text(text, "utf-8")
