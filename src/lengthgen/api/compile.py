"""Turning a program into weights."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Unpack, get_args

from lengthgen import crasp
from lengthgen.api.arguments import command
from lengthgen.compiler.compiled import Compiled
from lengthgen.compiler.compiling import compile_crasp, compile_raspl
from lengthgen.compiler.store import save_compiled
from lengthgen.compiler.weights import parameter_count
from lengthgen.core.errors import LengthgenError, require_between, require_choice
from lengthgen.core.options import (
    Architecture,
    Precision,
    TaskOptions,
    Via,
    options_of,
)
from lengthgen.core.outputs import Outputs
from lengthgen.core.user_code import is_reference
from lengthgen.crasp.program import SUFFIXES
from lengthgen.evaluation.program_arguments import (
    DEFAULT_TOKENS,
    Interval,
    ProgramLike,
    interval,
    open_program,
    text_of,
)
from lengthgen.raspl.graph import Graph
from lengthgen.raspl.tracing import trace
from lengthgen.results.weights import CompiledModel
from lengthgen.task.base import Task
from lengthgen.task.lengths import planned_lengths
from lengthgen.task.resolve import resolve
from lengthgen.task.sources.custom import CustomTask
from lengthgen.verdicts.verdict import verdict_for

LIMIT_LENGTH, TABLE_LENGTH = 10_000, 128
"""The default `max_length` for a Limit Transformer, and for a model with a table of positions."""
_MAX_LENGTH = 10**15


@command
def compile(
    program: ProgramLike | None = None,
    *,
    out: str | os.PathLike[str],
    overwrite: bool = False,
    max_length: int | None = None,
    values: Interval | None = None,
    dtype: Precision | None = None,
    architecture: Architecture | None = None,
    via: Via | None = None,
    output: str | None = None,
    regex: str | None = None,
    **options: Unpack[TaskOptions],
) -> CompiledModel:
    """Write weights that compute a program, or a task's program, into the directory `out`.

    They are exact on every input of up to `exact_up_to` tokens, which is at least `max_length`.
    `values` is the range of a RASP-L program's input. `dtype` is float32 if that is enough.

    >>> import lengthgen, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     model = lengthgen.compile("dyck_1", out=directory)
    ...     [result.accepted for result in lengthgen.run(directory, ["llrr", "lrrl"])]
    [True, False]
    """
    choices = {"dtype": (dtype, Precision), "architecture": (architecture, Architecture)}
    for setting, (value, kind) in (choices | {"way to compile": (via, Via)}).items():
        if value is not None:
            require_choice(setting, value, get_args(kind))
    if max_length is not None:
        require_between("`--max-length`", max_length, 1, _MAX_LENGTH)

    if program is not None and _is_program(program):
        if regex is not None or options_of(TaskOptions, options):
            raise LengthgenError(
                "`--regex`, `--alphabet`, `--format` and `--read-at` are for tasks"
            )
        loaded, task = _own_program(program, output)
    else:
        if output is not None:
            raise LengthgenError("`--output` is for a program's file, and this is a task")
        assert not callable(program)
        task = resolve(program, regex=regex, **options)
        loaded = _program_of(task, via)

    if isinstance(loaded, Graph):
        if via not in (None, "raspl") or architecture not in (None, "standard"):
            raise LengthgenError(
                "a RASP-L program compiles directly, and to a standard transformer",
                "leave out `--via` and `--architecture`",
            )
        compiled = _from_raspl(loaded, task, values, max_length, dtype)
    else:
        if values is not None or via == "raspl":
            raise LengthgenError("`--values` and `--via raspl` are for RASP-L, and this is C-RASP")
        architecture = architecture or "limit"
        length = max_length or (LIMIT_LENGTH if architecture == "limit" else TABLE_LENGTH)
        compiled = compile_crasp(
            loaded, length, dtype=dtype, architecture=architecture, temporal=via == "temporal"
        )
    interface = compiled.interface.model_copy(update={"task": task and task.spec})
    save_compiled(replace(compiled, interface=interface), Outputs(Path(out), overwrite))

    config = compiled.config
    return CompiledModel(
        directory=os.fspath(out),
        kind=interface.kind,
        architecture=interface.architecture,
        dtype=config.dtype,
        layers=len(config.blocks),
        heads=sum(block.heads for block in config.blocks),
        width=config.width,
        parameters=parameter_count(config),
        exact_up_to=compiled.exact_up_to,
    )


def _is_program(given: ProgramLike) -> bool:
    if isinstance(given, str | os.PathLike):
        return is_reference(given) or Path(given).suffix.lower() in SUFFIXES
    return callable(given) or isinstance(given, crasp.Program | CustomTask)


def _own_program(
    given: ProgramLike, output: str | None
) -> tuple[crasp.Program | Graph, Task | None]:
    """With the task that it defines, if it does."""
    opened = open_program(given, text_of(given), output)
    task: Task | None = opened.task()
    if task is None and isinstance(opened.program, crasp.Program):
        with suppress(LengthgenError):
            task = resolve(opened.program)
    return opened.traced(), task


def _program_of(task: Task, via: Via | None) -> crasp.Program | Graph:
    """The one that a verdict of `predict` rests on."""
    for pe in () if via == "raspl" else ("none", "learned"):
        verdict = verdict_for(task, pe)
        if verdict.basis == "program":
            return crasp.parse(str(verdict.program), name=task.name)
    if via in (None, "raspl") and task.raspl_program:
        return trace(task.raspl_program)
    language = {None: "", "raspl": "RASP-L "}.get(via, "C-RASP ")
    raise LengthgenError(
        f"`{task.name}` has no {language}program to compile",
        "`lengthgen predict` says why, and `lengthgen advise` looks for a format that has one",
    )


def _from_raspl(
    graph: Graph,
    task: Task | None,
    values: Interval | None,
    max_length: int | None,
    dtype: Precision | None,
) -> Compiled:
    if task and values is None:
        tokens: range | list[int] = sorted(set(task.token_codes.tolist()))
    else:
        tokens = interval(DEFAULT_TOKENS if values is None else values)
    usual = task.input_size(planned_lengths(task, None, None)[1]) if task else TABLE_LENGTH
    return compile_raspl(graph, tokens, max_length or usual, dtype=dtype)
