"""Checking a program, a task, an architecture or a position scheme."""

from collections.abc import Sequence
from typing import Any

from lengthgen.api.arguments import command
from lengthgen.core.errors import LengthgenError
from lengthgen.crasp import Program, analysis
from lengthgen.evaluation.program_arguments import (
    DEFAULT_TOKENS,
    Interval,
    ProgramLike,
    interval,
    open_program,
    text_of,
)
from lengthgen.model.registry import Choice
from lengthgen.raspl.checker import examine
from lengthgen.raspl.graph import Graph
from lengthgen.results.records import ProgramCheck
from lengthgen.task.contract import check_task, problem_of
from lengthgen.task.resolve import resolve
from lengthgen.training.settings import plan_run
from lengthgen.verdicts.own_programs import PROGRAM_CHECKS

_MOST_TOKENS_TRIED = 512


@command
def check(
    program: ProgramLike | None = None,
    *,
    arch: Choice | None = None,
    pe: Choice | None = None,
    output: str | None = None,
    tokens: Interval | None = None,
    values: Interval | None = None,
) -> ProgramCheck:
    """Check and measure a program, or check a task in Python. A fault is in `problems`, not raised.

    For RASP-L, `tokens` is the range of the input and `values` the range that all ordinary values
    must keep to, each as `"0..9"` or `(0, 9)`. With `arch` or `pe`, it checks a model as
    training would, on the task that `program` names or else on parity.
    """
    if arch is not None or pe is not None:
        if (output, tokens, values) != (None, None, None):
            raise LengthgenError("`--output`, `--tokens` and `--values` are for programs")
        return _check_model(program, arch, pe)
    if program is None:
        raise LengthgenError("there is nothing to check", "name a program, `--arch` or `--pe`")
    text = text_of(program)
    model: Any = program
    inputs = None if tokens is None else interval(tokens)
    allowed = None if values is None else interval(values)
    try:
        opened = open_program(program, text, output)
        if hasattr(opened.program, "forward"):  # a model's class, given in place of a program
            is_scheme = hasattr(opened.program, "attend")
            return check(pe=model) if is_scheme else check(arch=model)
        task = opened.task()
        loaded = None if task and opened.program is None else opened.traced()
    except LengthgenError as error:
        return ProgramCheck(ok=False, problems=(problem_of("error", error),))
    problems = tuple(check_task(task, PROGRAM_CHECKS)) if task else ()
    if any(problem.severity == "error" for problem in problems):
        return ProgramCheck(ok=False, problems=problems)
    if loaded is None:
        return ProgramCheck(ok=True, problems=problems, kind="task")
    if isinstance(loaded, Graph):
        own = task.token_codes.tolist() if task and inputs is None else inputs
        result = _check_raspl(loaded, own, allowed)
    else:
        result = _check_crasp(loaded, inputs, allowed)
    return result.model_copy(update={"problems": problems + result.problems})


def _check_model(task: Any, arch: Choice | None, pe: Choice | None) -> ProgramCheck:
    chosen = resolve("parity" if task is None else task)
    try:
        plan_run(chosen, pe, 0, {}, arch=arch)
    except LengthgenError as error:
        return ProgramCheck(ok=False, problems=(problem_of("error", error),))
    return ProgramCheck(ok=True, problems=(), kind="model")


def _check_crasp(loaded: Program, inputs: range | None, allowed: range | None) -> ProgramCheck:
    if inputs or allowed:
        raise LengthgenError("`--tokens` and `--values` are for RASP-L programs")
    shape = analysis.measure(loaded)
    return ProgramCheck(
        ok=True,
        problems=tuple(problem_of("warning", each) for each in analysis.warnings(loaded)),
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
    problems = tuple(problem_of(*fault) for fault in examine(graph, tried, allowed).faults)
    return ProgramCheck(
        ok=all(problem.severity != "error" for problem in problems),
        problems=problems,
        kind="rasp-l",
        rules=graph.lines(),
        size=graph.size(),
        depth=graph.depth(),
    )
