"""Examples as records with named fields, as JSON and Parquet have them."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.vocabulary import Word
from lengthgen.core.wording import shorten
from lengthgen.results.data_spec import DataSpec
from lengthgen.task.sources.examples.columns import CHOOSE, Columns, columns_among, listed_names
from lengthgen.task.sources.examples.rows import Rows


def rows_of_records(file: str, records: Iterable[tuple[int, object]], options: DataSpec) -> Rows:
    """Each record comes after the number that follows `file` in a message."""
    rows, columns = Rows([file]), None
    nested = nested_fields(options)
    columns_of = lru_cache(maxsize=16)(lambda names: fields_among(names, options))
    for number, record in records:
        try:
            if not isinstance(record, dict):
                raise LengthgenError(
                    f"`{shorten(str(record))}` is not an object",
                    'write an example as in {"prompt": "a b", "answer": "b a"}',
                )
            if nested:
                record |= _nested_values(record, nested)
            columns = columns_of(tuple(record))
            _add(rows, number, list(record.values()), columns)
        except LengthgenError:
            with located(f"{file}{number}"):
                raise
    if columns:
        columns.finish(rows)
    return rows


def fields_among(names: tuple[str, ...], options: DataSpec) -> Columns:
    if columns := columns_among(names, options):
        return columns
    raise LengthgenError(
        "this object lacks a prompt or an answer",
        f"{CHOOSE}; its fields are: {listed_names(names)}",
    )


def nested_fields(options: DataSpec) -> list[str]:
    """Those that the options name as in `metadata.length`."""
    names = options.prompt_column, options.answer_column, options.split_column, options.length_of
    return [name for name in names if name and "." in name]


def _nested_values(record: Mapping[str, Any], paths: Iterable[str]) -> dict[str, Any]:
    found = {}
    for path in paths:
        value: Any = record
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            found[path] = value
    return found


def _add(rows: Rows, number: int, values: list[Any], columns: Columns) -> None:
    prompt = _word(values[columns.prompt], columns.names[columns.prompt])
    answer = _word(values[columns.answer], columns.names[columns.answer])
    if columns.labelled and type(answer) is str and not answer:
        raise LengthgenError("the label is missing")
    rows.labelled |= columns.labelled
    columns.add(rows, number, prompt, answer, values)
    if len(rows.splits) not in (0, len(rows)):
        raise LengthgenError("only some examples have a split", "give each its `split`")


def _word(value: object, name: str) -> Word:
    if isinstance(value, str):
        return value
    if isinstance(value, bool | int | float) and value == value:  # NaN is a missing value
        return str(value).lower()
    if isinstance(value, list) and (types := set(map(type, value))) <= {str, int, float, bool}:
        return value if types <= {str} else [str(_word(each, name)) for each in value]
    is_missing = value is None or isinstance(value, float)
    found = "null" if is_missing else "neither text nor a list of tokens"
    raise LengthgenError(f"{shorten(ascii(name))} is {found}")
