"""Running and checking programs, in either language."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import MEGABYTE, read_list
from lengthgen.core.records import Problem, ProgramCheck, WordResult
from lengthgen.core.rows import Rows
from lengthgen.crasp import analysis
from lengthgen.crasp.program import GroupingWarning
from lengthgen.raspl.checker import examine
from lengthgen.raspl.graph import Graph
from lengthgen.task.custom import CustomTask
from lengthgen.task.raspl_agreement import token_codes
from lengthgen.task.resolve import TaskLike, resolve
from lengthgen.workflows.program_arguments import (
    DEFAULT_TOKENS,
    Interval,
    ProgramLike,
    interval,
    load,
    text_of,
    traced,
)
from lengthgen.workflows.running.crasp_runs import run_crasp
from lengthgen.workflows.running.raspl_runs import run_raspl

MAX_WORDS_BYTES = 200 * MEGABYTE
_HEADERS = ("word", "input", "string", "prompt", "sequence", "text")
_MOST_TOKENS_TRIED = 512


def run(
    program: ProgramLike,
    words: str | Iterable[Any] = (),
    *,
    words_file: str | os.PathLike[str] | None = None,
    trace: bool = False,
    output: str | None = None,
    generate: int | None = None,
    stop: int | str | None = None,
    task: TaskLike | None = None,
    precision: int | None = None,
) -> list[WordResult]:
    """Run a program, or the model in a directory, on words. Each is a string or a list of tokens.

    `trace` adds every rule's value at every position, and `output` picks a rule other than `Out`.
    `generate` continues each word by that many tokens, or up to the token `stop`. A model of a
    task in Python needs that `task` again. `precision` rounds a model to that many bits.

    >>> import lengthgen
    >>> from lengthgen.crasp import parse
    >>> majority = parse("ALPHABET: a b\\nOut = #a > #b")
    >>> [result.accepted for result in lengthgen.run(majority, ["aab", "ab"])]
    [True, False]
    """
    given = [words] if isinstance(words, str) else words
    placed = [(f"word {number}", word) for number, word in enumerate(given, start=1)]
    listed = []
    if words_file is not None:
        listed = read_list(words_file, max_bytes=MAX_WORDS_BYTES, headers=_HEADERS)
    placed += listed
    if stop is not None and generate is None:
        raise LengthgenError("`--stop` ends generation", "add `--generate N`, the most to generate")

    if isinstance(program, str | os.PathLike) and Path(program).is_dir():
        if trace or output:
            raise LengthgenError(
                "`--trace` and `--output` are for programs",
                "`lengthgen inspect` looks into a model",
            )
        from lengthgen.workflows.running.model_runs import run_model  # loads torch

        with _suspecting_a_title(listed):
            return Rows(run_model(Path(program), placed, task, precision, generate, stop))
    if task is not None or precision is not None:
        raise LengthgenError("`--task` and `--precision` are for models, and this is a program")
    loaded = traced(load(program, text_of(program), output))
    with _suspecting_a_title(listed):
        if isinstance(loaded, Graph):
            return Rows(run_raspl(loaded, placed, trace=trace, generate=generate, stop=stop))
        return Rows(run_crasp(loaded, placed, trace=trace, generate=generate, stop=stop))


@contextmanager
def _suspecting_a_title(lines: Sequence[tuple[str, str]]) -> Iterator[None]:
    """It is never skipped: a mistyped word would shift every result by a line."""
    try:
        yield
    except LengthgenError as error:
        if len(lines) < 2 or not error.message.startswith(f"{lines[0][0]}: "):
            raise
        remedy = "; ".join(filter(None, [error.remedy, "if this line is a title, remove it"]))
        raise LengthgenError(error.message, remedy) from None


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
        with warnings.catch_warnings(action="ignore", category=GroupingWarning):  # in `problems`
            found = load(program, text, output)
        loaded = traced(found)
    except LengthgenError as error:
        return ProgramCheck(ok=False, problems=(_problem("error", error),))
    if isinstance(loaded, Graph):
        if isinstance(found, CustomTask) and inputs is None:
            return _check_raspl(loaded, token_codes(resolve(found)).tolist(), allowed)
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
