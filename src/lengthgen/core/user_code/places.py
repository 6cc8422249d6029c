"""Pointing at the line of a user's code that went wrong."""

import linecache
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from types import CodeType
from typing import NamedTuple

from lengthgen.core.errors import LengthgenError
from lengthgen.core.source import Source, Span
from lengthgen.core.user_code.libraries import is_in_library
from lengthgen.core.wording import shorten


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
    code = _code_of(culprit)
    places, frames = [], error.__traceback__
    while frames:
        places.append(Place(frames.tb_frame.f_code, frames.tb_lasti, frames.tb_lineno))
        frames = frames.tb_next
    if code:
        places = [each for each in places if each.code.co_filename == code.co_filename]
    else:
        places = [each for each in places if not is_in_library(each.code)]
    place = places[-1] if places else otherwise
    return place.error(message, remedy) if place else error_at(culprit, message, remedy)


def error_at(function: object, message: str, remedy: str | None = None) -> LengthgenError:
    """An error at a user's function, for a fault in what it returns."""
    code = _code_of(function)
    if code is None or code.co_name == "<module>" or is_in_library(code):
        return LengthgenError(message, remedy)
    lines, number = linecache.getlines(code.co_filename), code.co_firstlineno
    if number > len(lines):
        return LengthgenError(message, remedy)
    before, text = sum(map(len, lines[: number - 1])), lines[number - 1].rstrip()
    source = Source(code.co_filename, "".join(lines))
    start = before + len(text) - len(text.lstrip())
    return LengthgenError(message, remedy, Span(source, start, before + len(text)))


def _code_of(culprit: object) -> CodeType | None:
    code = getattr(culprit, "__code__", culprit)
    return code if isinstance(code, CodeType) else None
