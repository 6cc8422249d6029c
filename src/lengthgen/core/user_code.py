"""Loading a user's Python file, and pointing at the lines of it that went wrong."""

import linecache
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

from lengthgen.core.errors import LengthgenError, suggest
from lengthgen.core.files import MEGABYTE, read_source
from lengthgen.core.source import Source, Span
from lengthgen.core.typography import straightened
from lengthgen.core.wording import shorten

MAX_PYTHON_BYTES = 5 * MEGABYTE

# Python has two of each, which bind differently, so the choice is the author's.
_CONNECTIVES = {
    "¬": "write `~(...)` for a sequence, and `not` for one value",
    "∧": "write `(...) & (...)` for sequences, and `and` for single values",
    "\u2228": "write `(...) | (...)` for sequences, and `or` for single values",
}


class Place(NamedTuple):
    """An instruction in a user's code. Cheap to make, since few are ever shown."""

    code: CodeType
    instruction: int
    line: int

    def error(self, message: str, remedy: str | None = None) -> LengthgenError:
        lines = linecache.getlines(self.code.co_filename)
        if not 0 < self.line <= len(lines):
            return LengthgenError(f"{self.code.co_filename}:{self.line}: {message}", remedy)
        text = lines[self.line - 1].rstrip()
        start, stop = len(text) - len(text.lstrip()), len(text)
        first, last, left, right = next(
            islice(self.code.co_positions(), self.instruction // 2, None)
        )
        if first == self.line and left is not None:  # columns are counted in bytes
            start = len(text.encode()[:left].decode(errors="ignore"))
            stop = len(text.encode()[:right].decode(errors="ignore")) if last == first else stop
        before = sum(map(len, lines[: self.line - 1]))
        source = Source(self.code.co_filename, "".join(lines))
        return LengthgenError(message, remedy, Span(source, before + start, before + stop))

    @property
    def text(self) -> str:
        return linecache.getline(self.code.co_filename, self.line).strip()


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
    if (plain := straightened(source.text)) != source.text:
        try:
            _compiled(source.text, path)  # what Python reads as it is must not change
        except LengthgenError:
            return Source(source.name, plain)
    return source


def _compiled(text: str, path: str) -> CodeType:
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


def load_reference(reference: str, text: str) -> object:
    """Run the text of `file.py` as a module, and return what it calls `name`."""
    path, _, name = reference.rpartition(":")
    linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
    code = _compiled(text, path)
    module = ModuleType(f"_lengthgen_user_{Path(path).stem}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    folder = str(Path(path).resolve().parent)
    sys.path.insert(0, folder)
    try:
        with blaming(code, f"loading {path}"):
            exec(code, vars(module))
    finally:
        with suppress(ValueError):
            sys.path.remove(folder)
    if name not in vars(module):
        public = (each for each in vars(module) if not each.startswith("_"))
        raise LengthgenError(f"{path} defines no `{name}`", suggest(name, public, "check the name"))
    return vars(module)[name]


@contextmanager
def blaming(culprit: object, doing: str) -> Iterator[None]:
    """Turn an exception in a user's function or code into an error at their line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise blame(error, culprit, doing) from error


def blame(
    error: BaseException, culprit: object, doing: str, otherwise: Place | None = None
) -> LengthgenError:
    if isinstance(error, LengthgenError) and error.span:
        return error
    if isinstance(error, LengthgenError):
        message, remedy = error.message, error.remedy
    else:
        cause = shorten(traceback.format_exception_only(error)[-1].strip(), 200)
        message, remedy = f"{cause} ({doing})", None
    file = getattr(getattr(culprit, "__code__", culprit), "co_filename", None)
    place, frames = otherwise, error.__traceback__
    while frames:
        if frames.tb_frame.f_code.co_filename == file:
            place = Place(frames.tb_frame.f_code, frames.tb_lasti, frames.tb_lineno)
        frames = frames.tb_next
    return place.error(message, remedy) if place else LengthgenError(message, remedy)
