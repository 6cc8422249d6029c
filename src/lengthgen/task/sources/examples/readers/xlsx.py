"""Excel workbooks: one sheet with examples, or one for each split."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from lengthgen.core.errors import LengthgenError
from lengthgen.core.extras import import_extra
from lengthgen.core.files import normalize_text, require_within
from lengthgen.core.wording import listing, shorten
from lengthgen.task.sources.examples.readers.base import DataFile
from lengthgen.task.sources.examples.readers.cells import Record, find_header, rows_under
from lengthgen.task.sources.examples.readers.headerless import rows_without_header
from lengthgen.task.sources.examples.rows import Rows
from lengthgen.task.sources.examples.splits import role_in

_EXACT_NUMBERS = 10**15
"""A spreadsheet keeps 15 digits."""
_MOST_ROWS = 2**20


def read(file: DataFile) -> Rows:
    openpyxl, content = import_extra("openpyxl", "xlsx"), io.BytesIO(file.content())
    try:
        size = sum(each.file_size for each in zipfile.ZipFile(content).infolist())
        require_within(size, file.max_bytes, f"the content of {file.path}")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it drops
            # With defusedxml installed, as it is, openpyxl refuses entities.
            workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)
            return _of_sheets(file, workbook.worksheets)
    except LengthgenError:
        raise
    except Exception as error:  # for a damaged workbook, openpyxl raises errors of any class
        cause = shorten(str(error.__cause__ or error), 200)
        raise LengthgenError(f"{file.path} cannot be read as a workbook: {cause}") from None


def _of_sheets(file: DataFile, sheets: list[Any]) -> Rows:
    parts, others = {}, []
    for sheet in sheets:
        where = f"{file.path}, sheet `{sheet.title}`, row "
        sheet.reset_dimensions()  # some programs state them wrongly, which would drop rows
        if header := find_header(where, _records(sheet), file.options):
            parts[sheet.title] = rows_under(where, header, _records(sheet))
        elif any(_records(sheet)):
            others.append((where, sheet))
    if not parts and len(others) == 1:
        where, sheet = others[0]
        return rows_without_header(where, lambda: _records(sheet), file.options, tabs=True)
    names = [*parts, *(sheet.title for _, sheet in others if role_in(sheet.title) or not parts)]
    if len(parts) == len(names) == 1:
        return parts[names[0]]
    if len(parts) < len(names) or not all(map(role_in, names)):
        raise LengthgenError(
            f"{file.path} has several sheets that could hold the examples: {listing(names)}",
            "keep one; or call them `train` and `test`, each with a header `prompt`, `answer`",
        )
    rows = Rows([])
    for name, part in parts.items():
        part.splits, rows.length_column = [name.casefold()] * len(part), part.length_column
        rows.extend(part)
    return rows


def _records(sheet: Any) -> Iterator[Record]:
    for number, row in enumerate(sheet.iter_rows(), start=1):
        if number > _MOST_ROWS:
            raise ValueError(f"a sheet has more than {_MOST_ROWS:,} rows")
        if any(cells := [_text(cell) for cell in row]):
            yield number, cells


def _text(cell: Any) -> str:
    """As the spreadsheet would save it in CSV."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str | bool):
        return normalize_text(str(value)).strip()
    if not isinstance(value, int | float):
        return "#DATE!"  # `1-2` or `3/4` was typed, perhaps, and is lost
    if abs(value) >= _EXACT_NUMBERS:
        return f"{value:E}"
    if value != int(value):
        return str(value)
    is_padded = not cell.number_format.strip("0")
    return str(int(value)).zfill(len(cell.number_format) if is_padded else 0)
