"""The catalogue, examples and verdicts."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

from lengthgen.cli.views.layout import paragraph, table, word

if TYPE_CHECKING:
    from lengthgen.results import records


def verdict(result: records.Verdict) -> str:
    parts = [
        f"{result.task} (pe {result.pe}): {result.prediction}, basis {result.basis}",
        paragraph(result.description),
        paragraph(result.reason),
    ]
    if result.program:
        parts.append("\n" + textwrap.indent(result.program.rstrip(), "    "))
    if result.witness:
        text = f"Witness: {result.witness}"
        parts.append("\n" + (text if "\n" in text else paragraph(text)))
    parts += ["\n" + paragraph(f"Assumption: {each}") for each in result.assumptions]
    parts += ["\n" + paragraph(f"Warning: {each}") for each in result.warnings]
    return "\n".join(parts)


def catalogue(tasks: Iterable[records.TaskInfo]) -> str:
    blocks = []
    for task in tasks:
        options = [
            ("formats", task.formats if task.formats != ("plain",) else ()),
            ("inputs", task.inputs),
        ]
        blocks.append([task.name, task.description])
        blocks += [["", f"{label}: {', '.join(names)}"] for label, names in options if names]
    return table(blocks, left=2)


def example(drawn: records.Example) -> str:
    return f"{word(drawn.prompt)}  ->  {word(drawn.answer)}"
