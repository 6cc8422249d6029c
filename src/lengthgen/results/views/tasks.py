"""The catalogue, examples, traces and verdicts."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from lengthgen.results.records import Example, TaskInfo, Verdict
from lengthgen.results.settings import DEFAULT_ARCH, NO_POSITIONS
from lengthgen.results.views.blocks import (
    Badge,
    Cell,
    Code,
    Group,
    Line,
    Listing,
    Lit,
    Paragraph,
    Table,
    Tokens,
    View,
    line,
    paragraphs,
    view,
    view_of_list,
)

_MOST_TOKENS_COMPARED = 200


def method(arch: str, pe: str) -> str:
    """What was trained, as a title names it."""
    if arch in (DEFAULT_ARCH, "unknown"):
        return "" if pe == "unknown" else f"pe {pe}"
    return f"arch {arch}" if pe == NO_POSITIONS else f"arch {arch}, pe {pe}"


@view.register
def _verdict(verdict: Verdict) -> View:
    title = line(
        Code(verdict.task),
        f" ({method(verdict.arch, verdict.pe)}): ",
        Badge(verdict.prediction),
        f", basis {verdict.basis}",
    )
    opening: View = [
        title,
        Paragraph(verdict.description, style="faint"),
        Paragraph(verdict.reason),
    ]
    return [Group(opening), *evidence(verdict)]


def evidence(verdict: Verdict) -> View:
    return [
        Listing(verdict.program) if verdict.program else None,
        Paragraph(verdict.witness, "Witness") if verdict.witness else None,
        *paragraphs("Assumption", verdict.assumptions, "faint"),
        *paragraphs("Warning", verdict.warnings),
        Paragraph(verdict.track_record, "Track record", "faint") if verdict.track_record else None,
    ]


@view_of_list.register
def _catalogue(_: TaskInfo, tasks: Sequence[TaskInfo]) -> View:
    rows: list[list[Cell]] = []
    for task in tasks:
        rows.append([Code(task.name), task.description])
        if task.formats != ("plain",):
            rows.append(["", f"formats: {', '.join(task.formats)}"])
        if task.inputs:
            rows.append(["", f"inputs: {', '.join(task.inputs)}"])
        if task.size:
            rows.append(["", f"{task.name}@N sets {task.size}"])
    for suite in dict.fromkeys(suite for task in tasks for suite in task.suites):
        names = (task.name for task in tasks if suite in task.suites)
        rows.append([Code(suite), f"A suite: {', '.join(names)}."])
    return [Table(rows)]


def example_line(example: Example) -> Line:
    return line(Tokens(example.prompt), "  ->  ", Tokens(example.answer))


@view_of_list.register
def _examples(_: Example, examples: Sequence[Example]) -> View:
    return [Group([example_line(each) for each in examples])]


def trace(lines: Sequence[Sequence[object]]) -> View:
    """The lines of a Turing Program, with what is new in each marked."""
    rows: list[list[Cell]] = []
    for step, (before, tokens) in enumerate(zip([*lines[:1], *lines], lines, strict=False)):
        new = _new_places(before[:_MOST_TOKENS_COMPARED], tokens[:_MOST_TOKENS_COMPARED])
        cells = (Lit(str(each)) if n in new else Code(str(each)) for n, each in enumerate(tokens))
        rows.append([str(step), *cells])
    return [Table(rows, style="grid")]


def _new_places(before: Sequence[object], after: Sequence[object]) -> set[int]:
    places = set(range(len(after)))
    if len(after) == len(before):  # a tape, whose cells stay in place
        return {place for place in places if after[place] != before[place]}
    blocks = SequenceMatcher(a=before, b=after, autojunk=False).get_matching_blocks()
    return places.difference(*(range(start, start + size) for _, start, size in blocks))
