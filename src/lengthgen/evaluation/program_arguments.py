"""From what a user typed to a program in either language, and to a range of its values."""

import os
import re
from typing import TypeAlias

from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import read_source
from lengthgen.core.user_code import is_reference, load_reference, read_reference
from lengthgen.core.wording import shorten
from lengthgen.crasp import Program, parse
from lengthgen.crasp.program import MAX_PROGRAM_BYTES
from lengthgen.raspl import tracing
from lengthgen.raspl.graph import VALUE_LIMIT, Graph
from lengthgen.task.sources.python import CustomTask

ProgramLike: TypeAlias = str | os.PathLike[str] | Program | CustomTask | tracing.Function
Interval: TypeAlias = str | tuple[int, int] | range

DEFAULT_TOKENS = (0, 15)


def text_of(program: ProgramLike) -> str:
    if not isinstance(program, str | os.PathLike):
        return ""
    if is_reference(program):
        return read_reference(os.fspath(program)).text
    return read_source(program, max_bytes=MAX_PROGRAM_BYTES).text


def load(
    program: ProgramLike, text: str, output: str | None
) -> Program | CustomTask | tracing.Function:
    if isinstance(program, Program):
        return program.answering_with(output) if output else program
    found: object = program
    if isinstance(program, str | os.PathLike):
        if not is_reference(program):
            return parse(text, name=os.fspath(program), output=output)
        found = load_reference(os.fspath(program), text)
    if output:
        raise LengthgenError("`--output` is for C-RASP: a function answers with what it returns")
    if callable(found) or (isinstance(found, CustomTask) and found.program):
        return found
    raise LengthgenError(f"`{shorten(str(program))}` is no function, nor a task with a program")


def traced(loaded: Program | CustomTask | tracing.Function) -> Program | Graph:
    if isinstance(loaded, CustomTask):
        assert loaded.program is not None
        return tracing.trace(loaded.program)
    return loaded if isinstance(loaded, Program) else tracing.trace(loaded)


def interval(given: Interval) -> range:
    if isinstance(given, range) and given.step == 1:
        given = (given.start, given.stop - 1)
    text = "..".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    found = re.fullmatch(r"\s*(-?[0-9]{1,10})\s*\.\.\s*(-?[0-9]{1,10})\s*", text)
    if not found or not -VALUE_LIMIT < int(found[1]) <= int(found[2]) < VALUE_LIMIT:
        raise LengthgenError(f"`{shorten(text)}` is not a range", "write it as in `-128..127`")
    return range(int(found[1]), int(found[2]) + 1)
