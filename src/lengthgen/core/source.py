"""Places in a user's text, and how to point at them."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

_EXCERPT_WIDTH = 100


@dataclass(frozen=True)
class Source:
    """A text, and the name by which its author knows it."""

    name: str
    text: str

    @cached_property
    def line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]


@dataclass(frozen=True)
class Span:
    """The characters `start:stop` of a source."""

    source: Source
    start: int
    stop: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.stop]

    @property
    def line(self) -> int:
        return bisect_left(self.source.line_ends, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    def through(self, last: "Span") -> "Span":
        return Span(self.source, self.start, last.stop)

    def excerpt(self) -> str:
        """The line, cut down if it is long, over a row of carets."""
        text = self.source.text
        line_start = self.start - self.column + 1
        line_stop = text.find("\n", self.start)
        if line_stop < 0:
            line_stop = len(text)
        left = line_start
        if self.column > _EXCERPT_WIDTH - 20:
            left = self.start - _EXCERPT_WIDTH // 2
        right = min(line_stop, left + _EXCERPT_WIDTH)
        before = "... " if left > line_start else ""
        after = " ..." if right < line_stop else ""
        line = text[left:right].replace("\t", " ")
        indent = " " * (len(before) + self.start - left)
        carets = "^" * max(1, min(self.stop, right) - self.start)
        return f"    {before}{line}{after}\n    {indent}{carets}"

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"
