"""Parquet, as the Hugging Face hub has it."""

from collections.abc import Iterator
from typing import Any

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.extras import import_extra
from lengthgen.core.files import require_within
from lengthgen.task.sources.examples.readers.base import DataFile
from lengthgen.task.sources.examples.readers.records import (
    fields_among,
    nested_fields,
    rows_of_records,
)
from lengthgen.task.sources.examples.rows import MAX_EXAMPLES, Rows

_ROWS_AT_ONCE = 128
"""Few, since a long cell that repeats is stored once but unpacked for every row."""


def read(file: DataFile) -> Rows:
    arrow, parquet = (import_extra(name, "parquet") for name in ("pyarrow", "pyarrow.parquet"))
    try:
        table = parquet.ParquetFile(arrow.BufferReader(file.content()))
        _require_limits(file, table.metadata)
        names = tuple(table.schema_arrow.names)
        if not nested_fields(file.options):
            with located(str(file.path)):
                fields_among(names, file.options)
        return rows_of_records(f"{file.path}, row ", enumerate(_records(table), 1), file.options)
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise LengthgenError(f"{file.path} cannot be read as Parquet: {error}") from None


def _require_limits(file: DataFile, metadata: Any) -> None:
    if metadata.num_rows > MAX_EXAMPLES:
        raise LengthgenError(f"{file.path} has more than the limit of {MAX_EXAMPLES:,} examples")
    groups = [metadata.row_group(n) for n in range(metadata.num_row_groups)]
    chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
    # A run of equal values takes no room in the file, so each value counts as a byte at least.
    size = sum(max(chunk.total_uncompressed_size, chunk.num_values) for chunk in chunks)
    require_within(size, file.max_bytes, f"the content of {file.path}")


def _records(table: Any) -> Iterator[object]:
    for batch in table.iter_batches(_ROWS_AT_ONCE, use_threads=False):
        yield from batch.to_pylist()
