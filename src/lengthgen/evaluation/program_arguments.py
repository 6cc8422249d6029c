"""From what a user typed to a program in either language, and to a range of its values."""

import os
import re
from typing import NamedTuple, TypeAlias

from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import read_source
from lengthgen.core.user_code import (
    UserCode,
    is_reference,
    load_code,
    read_reference,
)
from lengthgen.core.wording import shorten
from lengthgen.crasp import Program, parse
from lengthgen.crasp.program import MAX_PROGRAM_BYTES
from lengthgen.raspl import tracing
from lengthgen.raspl.graph import VALUE_LIMIT, Graph
from lengthgen.task.sources.custom import CustomTask
from lengthgen.task.sources.python import PythonTask
from lengthgen.task.sources.python_source import InPython, code_of, is_plug_in, task_of
from lengthgen.task.sources.stepped import SteppedTask

ProgramLike: TypeAlias = str | os.PathLike[str] | Program | CustomTask | tracing.Function
Interval: TypeAlias = str | tuple[int, int] | range

DEFAULT_TOKENS = (0, 15)


def text_of(program: ProgramLike) -> str:
    if not isinstance(program, str | os.PathLike) or is_plug_in(os.fspath(program)):
        return ""
    if is_reference(program):
        return read_reference(os.fspath(program)).text
    return read_source(program, max_bytes=MAX_PROGRAM_BYTES).text


class Opened(NamedTuple):
    """A program, a task in Python, or such a task with its program."""

    name: str
    program: Program | tracing.Function | None
    task_code: UserCode | None = None

    def required(self) -> Program | tracing.Function:
        if self.program is None:
            raise LengthgenError(f"`{self.name}` is no function, nor a task with a program")
        return self.program

    def traced(self) -> Program | Graph:
        program = self.required()
        return program if isinstance(program, Program) else tracing.trace(program)

    def task(self) -> PythonTask | SteppedTask | None:
        return task_of(self.task_code).identified() if self.task_code else None


def open_program(given: ProgramLike | InPython, text: str, output: str | None) -> Opened:
    """A file in Python is run once, for its program and its task alike."""
    name = shorten(str(given))
    if isinstance(given, Program):
        return Opened(name, given.answering_with(output) if output else given)
    named = os.fspath(given) if isinstance(given, os.PathLike) else given
    if isinstance(named, str) and not (is_reference(named) or is_plug_in(named)):
        return Opened(name, parse(text, name=named, output=output))
    if output:
        raise LengthgenError("`--output` is for C-RASP: a function answers with what it returns")
    code = code_of(named, text) if isinstance(named, str | InPython) else load_code(named)
    found = code.target
    if isinstance(found, CustomTask):
        return Opened(code.reference, found.program or found.crasp_program, code)
    if isinstance(found, InPython):
        return Opened(code.reference, None, code)
    return Opened(name, found if callable(found) else None)


def interval(given: Interval) -> range:
    if isinstance(given, range) and given.step == 1:
        given = (given.start, given.stop - 1)
    text = "..".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    found = re.fullmatch(r"\s*(-?[0-9]{1,10})\s*\.\.\s*(-?[0-9]{1,10})\s*", text)
    if not found or not -VALUE_LIMIT < int(found[1]) <= int(found[2]) < VALUE_LIMIT:
        raise LengthgenError(f"`{shorten(text)}` is not a range", "write it as in `-128..127`")
    return range(int(found[1]), int(found[2]) + 1)
