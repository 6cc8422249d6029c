"""A reader for each layout of file, and the choice among them."""

from collections.abc import Callable, Mapping
from pathlib import Path

from lengthgen.core.data_options import ReaderName
from lengthgen.core.errors import LengthgenError
from lengthgen.task.sources.examples import files
from lengthgen.task.sources.examples.readers import json_files, lines, paired, parquet, table, xlsx
from lengthgen.task.sources.examples.readers.base import DataFile, content_lines
from lengthgen.task.sources.examples.rows import Rows

READERS: Mapping[ReaderName, Callable[[DataFile], Rows]] = {
    "table": table.read,
    "jsonl": json_files.read_lines,
    "json": json_files.read_document,
    "paired": paired.read,
    "in-out": lines.read_in_out,
    "equations": lines.read_equations,
    "parquet": parquet.read,
    "xlsx": xlsx.read,
}
_BY_SUFFIX: Mapping[str, ReaderName] = {
    **dict.fromkeys(files.JSON_LINES, "jsonl"),
    **dict.fromkeys([*files.PAIRED, ".tok"], "paired"),
    ".json": "json",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
}


def read_file(file: DataFile) -> Rows:
    rows = READERS[file.options.reader or _reader_of(file)](file)
    if not rows:
        raise LengthgenError(
            f"there are no examples in {file.path}",
            "write one a line, as `+,word` or under a header `prompt,answer`",
        )
    return rows


def _reader_of(file: DataFile) -> ReaderName:
    suffix = files.suffix_of(file.path)
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if suffix not in files.TEXT:
        raise LengthgenError(
            f"the name {file.path} does not say how it is laid out",
            f"end it in one of {', '.join(files.SUFFIXES)}, or pass `--reader`",
        )
    if suffix == ".txt" and any(map(Path.is_file, files.target_files(file.path))):
        return "paired"
    if table.header_of(file.source, file.options):
        return "table"
    _, first = next(content_lines(file.source.text), (0, ""))
    return lines.layout_of(first) or "table"
