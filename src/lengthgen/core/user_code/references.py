"""Reading the file that `file.py:name` refers to. Nothing here runs it."""

from pathlib import Path
from types import CodeType

from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import MEGABYTE, read_source
from lengthgen.core.source import Source, Span
from lengthgen.core.typography import parse_typeset

MAX_PYTHON_BYTES = 5 * MEGABYTE

# Python has two of each, which bind differently, so the choice is the author's.
_CONNECTIVES = {
    "¬": "write `~(...)` for a sequence, and `not` for one value",
    "∧": "write `(...) & (...)` for sequences, and `and` for single values",
    "\u2228": "write `(...) | (...)` for sequences, and `or` for single values",
}


def is_reference(argument: object) -> bool:
    """Whether this is `file.py:name`, or a Python file that lacks the name."""
    return Path(str(argument)).name.partition(":")[0].lower().endswith(".py")


def read_reference(reference: str) -> Source:
    path, colon, name = reference.rpartition(":")
    if not (colon and name.isidentifier()):
        raise LengthgenError(
            f"`{reference}` does not say which part of the file to use",
            "add its name, as in `file.py:name`",
        )
    source = read_source(path, max_bytes=MAX_PYTHON_BYTES)
    try:
        return parse_typeset(_valid, source)
    except LengthgenError as error:  # raised again by whoever runs it
        return error.span.source if error.span else source


def _valid(source: Source) -> Source:
    compiled(source.text, source.name)
    return source


def compiled(text: str, path: str) -> CodeType:
    try:
        return compile(text, path, "exec", dont_inherit=True)
    except SyntaxError as error:
        before = sum(len(line) + 1 for line in text.split("\n")[: (error.lineno or 1) - 1])
        start = min(len(text), before + max(0, (error.offset or 1) - 1))
        span = Span(Source(path, text), start, start + 1)
        remedy = _CONNECTIVES.get(span.text, "mend the Python syntax")
        raise LengthgenError(error.msg, remedy, span) from None
    except (RecursionError, MemoryError):
        raise LengthgenError(f"{path} is nested too deeply for Python to read") from None
