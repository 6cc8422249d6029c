"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from lengthgen.core.errors import LengthgenError
from lengthgen.core.source import Source
from lengthgen.results.data_spec import DataSpec
from lengthgen.task.sources.examples.readers.base import DataFile, content_lines, lines_of
from lengthgen.task.sources.examples.readers.cells import (
    MAX_LINES_ABOVE_HEADER,
    Header,
    Record,
    find_header,
    rows_under,
)
from lengthgen.task.sources.examples.readers.headerless import is_label, rows_without_header
from lengthgen.task.sources.examples.rows import ACCEPTS, COMMENT_SIGNS, MAX_CELL, Rows

_SEPARATORS = ",;\t"
_SEPARATOR = re.compile(f"[{_SEPARATORS}]")
_EXCELS_HINT = re.compile(r"sep=.\n")


def read(file: DataFile) -> Rows:
    return table_rows(file.source, file.options)


def table_rows(source: Source, options: DataSpec) -> Rows:
    file = f"{source.name}:"
    if found := header_of(source, options):
        header, separator = found
        # Anywhere else, `#` could be the first token of a prompt or an answer.
        has_comments = header.columns.labelled and header.columns.answer == 0
        table = _Table(source, separator, header.line, has_comments)
        rows = rows_under(file, header, table.records())
    else:
        table = _without_header(source)
        rows = rows_without_header(file, table.records, options, tabs=table.separator == "\t")
    if table.comment and not all(label.lower() in ACCEPTS for label in set(rows.answers.cells)):
        raise LengthgenError(
            f"{file}{table.comment}: this could be a comment, or an example of another class",
            "remove the line, or put its label in double quotes",
        )
    return rows


def header_of(source: Source, options: DataSpec) -> tuple[Header, str] | None:
    """And the separator with which a line is one."""
    lines = list(islice(content_lines(source.text), MAX_LINES_ABOVE_HEADER + 1))
    written = list(islice(lines_of(source.text), lines[-1][0] if lines else 0))
    headers = []
    for separator in _SEPARATORS:
        records = ((number, _cells(written[number - 1], separator)) for number, _ in lines)
        if header := find_header(f"{source.name}:", records, options):
            headers.append((header, separator))
    return min(headers, key=lambda found: found[0].line, default=None)


def _cells(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):  # a title need not be CSV
        return [cell.strip() for cell in next(_reader(iter([line.rstrip(" \n")]), separator))]
    return []


def _reader(lines: Iterator[str], separator: str) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _without_header(source: Source) -> "_Table":
    """The first line with a separator shows which it is. Beside a tab, a comma is a token."""
    skipped = 1 if _EXCELS_HINT.match(source.text) else 0
    lines = (line for number, line in content_lines(source.text) if number > skipped)
    first = next(filter(_SEPARATOR.search, lines), "+,")
    separator = "\t" if "\t" in first else _SEPARATOR.findall(first)[0]
    label, word, *_ = (cell.strip(' "') for cell in first.split(separator))
    return _Table(source, separator, skipped, is_label(label) and not is_label(word))


class _Table:
    """The records below line `skipped`."""

    def __init__(self, source: Source, separator: str, skipped: int, has_comments: bool) -> None:
        self.separator = separator
        self.comment: int | None = None
        """The first line that was skipped as one, and could be a row."""
        self._source, self._skipped, self._has_comments = source, skipped, has_comments

    def records(self) -> Iterator[Record]:
        reader, line = _reader(self._lines(), self.separator), 1
        try:
            for row in reader:
                if any(cells := [cell.strip() for cell in row]):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise LengthgenError(
                f"{self._source.name}:{line}: this is not a line of CSV: {error}"
            ) from None

    def _lines(self) -> Iterator[str]:
        """What is skipped becomes a blank line, so that the reader's count stays right."""
        for number, line in enumerate(lines_of(self._source.text), start=1):
            if number <= self._skipped or self._is_comment(number, line):
                yield "\n"
            else:
                yield line.rstrip(" \n") + "\n"

    def _is_comment(self, number: int, line: str) -> bool:
        if not line.lstrip().startswith(COMMENT_SIGNS):
            return False
        if self._has_comments:
            self.comment = self.comment or number
            return True
        return not self._skipped and self.separator not in line  # without a header, it is no row
