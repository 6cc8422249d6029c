"""Checking and measuring a program, in either language."""

from collections.abc import Sequence
from typing import Literal

from lengthgen.api.arguments import command
from lengthgen.core.errors import LengthgenError
from lengthgen.crasp import analysis
from lengthgen.evaluation.program_arguments import (
    DEFAULT_TOKENS,
    Interval,
    ProgramLike,
    interval,
    load,
    text_of,
    traced,
)
from lengthgen.raspl.checker import examine
from lengthgen.raspl.graph import Graph
from lengthgen.results.records import Problem, ProgramCheck
from lengthgen.task.resolve import resolve
from lengthgen.task.sources.custom import CustomTask

_MOST_TOKENS_TRIED = 512


@command
def check(
    program: ProgramLike,
    *,
    output: str | None = None,
    tokens: Interval | None = None,
    values: Interval | None = None,
) -> ProgramCheck:
    """Check and measure a program. A fault in it is reported in `problems`, not raised.

    For RASP-L, `tokens` is the range of the input and `values` the range that all ordinary values
    must keep to, each as `"0..9"` or `(0, 9)`.
    """
    text = text_of(program)
    inputs = None if tokens is None else interval(tokens)
    allowed = None if values is None else interval(values)
    try:
        found = load(program, text, output)
        loaded = traced(found)
    except LengthgenError as error:
        return ProgramCheck(ok=False, problems=(_problem("error", error),))
    if isinstance(loaded, Graph):
        if isinstance(found, CustomTask) and inputs is None:
            return _check_raspl(loaded, resolve(found).token_codes.tolist(), allowed)
        return _check_raspl(loaded, inputs, allowed)
    if inputs or allowed:
        raise LengthgenError("`--tokens` and `--values` are for RASP-L programs")
    shape = analysis.measure(loaded)
    return ProgramCheck(
        ok=True,
        problems=tuple(_problem("warning", each) for each in analysis.warnings(loaded)),
        kind=loaded.kind,
        rules=len(loaded.rules),
        size=shape.size,
        depth=shape.depth,
        needs=shape.needs,
        period=shape.period,
        look_back=shape.look_back,
    )


def _check_raspl(graph: Graph, inputs: Sequence[int] | None, allowed: range | None) -> ProgramCheck:
    if inputs is None:
        usual = interval(DEFAULT_TOKENS)
        within = allowed or usual
        inputs = range(max(usual.start, within.start), min(usual.stop, within.stop)) or within
    tried: Sequence[int] = [*inputs[:: -(-len(inputs) // _MOST_TOKENS_TRIED)], inputs[-1]]
    problems = tuple(_problem(*fault) for fault in examine(graph, tried, allowed).faults)
    return ProgramCheck(
        ok=all(problem.severity != "error" for problem in problems),
        problems=problems,
        kind="rasp-l",
        rules=graph.lines(),
        size=graph.size(),
        depth=graph.depth(),
    )


def _problem(severity: Literal["error", "warning"], error: LengthgenError) -> Problem:
    span = error.span
    return Problem(
        severity=severity,
        message=error.message,
        remedy=error.remedy,
        file=span.source.name if span else None,
        line=span.line if span else None,
        column=span.column if span else None,
        text=str(error),
    )
