"""What every reader is given."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lengthgen.core.files import read_bytes, read_source
from lengthgen.core.source import Source
from lengthgen.results.data_spec import DataSpec
from lengthgen.task.sources.examples.rows import COMMENT_SIGNS


@dataclass(frozen=True)
class DataFile:
    path: Path
    options: DataSpec
    max_bytes: int

    @cached_property
    def source(self) -> Source:
        return read_source(self.path, max_bytes=self.max_bytes)

    def content(self) -> bytes:
        return read_bytes(self.path, max_bytes=self.max_bytes)


def lines_of(text: str) -> Iterator[str]:
    """One at a time, since a list of them would double the memory that a large file takes."""
    return (found[0] for found in re.finditer(r"[^\n]*\n|[^\n]+", text))


def content_lines(text: str) -> Iterator[tuple[int, str]]:
    """Those that are neither blank nor comments, stripped, after their numbers."""
    lines = enumerate(map(str.strip, lines_of(text)), start=1)
    return ((number, line) for number, line in lines if line and not line.startswith(COMMENT_SIGNS))
