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
    file = getattr(getattr(culprit, "__code__", culprit), "co_filename", None)
    place, frames = otherwise, error.__traceback__
    while frames:
        if frames.tb_frame.f_code.co_filename == file:
            place = Place(frames.tb_frame.f_code, frames.tb_lasti, frames.tb_lineno)
        frames = frames.tb_next
    return place.error(message, remedy) if place else LengthgenError(message, remedy)
