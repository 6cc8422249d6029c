"""JSON Lines, and JSON with a list of examples."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from lengthgen.core.errors import LengthgenError
from lengthgen.core.source import Source, Span
from lengthgen.core.typography import parse_typeset
from lengthgen.core.wording import listing, shorten
from lengthgen.results.data_spec import DataSpec
from lengthgen.task.sources.examples.readers.base import DataFile, content_lines
from lengthgen.task.sources.examples.readers.records import rows_of_records
from lengthgen.task.sources.examples.rows import Rows, listed
from lengthgen.task.sources.examples.splits import role_in

_ONE_A_LINE = 'write one object a line, as in {"prompt": "a b", "answer": "b a"}'
_LIKE_EXAMPLES = re.compile(r"\A\s*+\[|\[\s*+\{|\}[ \t]*+\n\s*+\{")
_LIKE_AN_AUTOMATON = re.compile(r'["“]transitions["”]\s*+:', re.IGNORECASE)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a field is given twice in one object")
    for key, value in pairs:
        if type(value) is list and set(map(type, value)) <= {str}:
            with suppress(LengthgenError):  # it may be a field that is not read
                record[key] = listed(value)
    return record


# Numbers stay as they were typed: `1.50` is not `1.5`, and no number is too long to read.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=_object)


def looks_like_examples(text: str) -> bool:
    """As against an automaton, which a `.json` file may also hold."""
    return bool(_LIKE_EXAMPLES.search(text)) and not _LIKE_AN_AUTOMATON.search(text)


def read_lines(file: DataFile) -> Rows:
    return parse_typeset(partial(_of_lines, file.options), file.source)


def read_document(file: DataFile) -> Rows:
    return parse_typeset(partial(_of_document, file.options), file.source)


def _of_lines(options: DataSpec, source: Source) -> Rows:
    return rows_of_records(f"{source.name}:", _records(source), options)


def _records(source: Source) -> Iterator[tuple[int, object]]:
    for number, line in content_lines(source.text):
        try:
            if line.startswith("["):
                raise ValueError("it is a JSON array, which goes in a .json file")
            yield number, _DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            raise LengthgenError(
                f"{source.name}:{number}: this is not a line of JSON Lines: {_cause(error)}",
                _ONE_A_LINE,
            ) from None


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg} (column {error.colno})"
    return "it is nested too deeply" if isinstance(error, RecursionError) else str(error)


def _of_document(options: DataSpec, source: Source) -> Rows:
    try:
        document = _DECODER.decode(source.text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":  # Hugging Face and pandas save JSON Lines as `.json`
            return _of_lines(options, source)
        span = Span(source, error.pos, error.pos + 1)
        raise LengthgenError(f"this is not JSON: {error.msg.lower()}", None, span) from None
    except (ValueError, RecursionError) as error:
        raise LengthgenError(f"{source.name}: {_cause(error)}") from None

    lists = _lists_in(source.name, document)
    rows = Rows([])
    for key, records in lists.items():
        where = f"{source.name}, `{shorten(key)}` " if len(lists) > 1 else f"{source.name}, "
        part = rows_of_records(f"{where}example ", enumerate(records, start=1), options)
        if len(lists) == 1:
            return part
        part.splits, rows.length_column = [key.casefold()] * len(part), part.length_column
        rows.extend(part)
    return rows


def _lists_in(name: str, document: object) -> dict[str, list[Any]]:
    """The examples, or each split's, by their key."""
    if isinstance(document, list):
        return {"": document}
    fields = document.items() if isinstance(document, dict) else ()
    lists = {
        key: value
        for key, value in fields
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    if "examples" in lists:
        return {"examples": lists["examples"]}
    if len(lists) == 1 or (lists and all(map(role_in, lists))):
        return lists
    raise LengthgenError(
        f"{name} has no one list of examples; its lists of objects are: {listing(lists) or 'none'}",
        'write {"examples": [{"prompt": "a b", "answer": "b a"}]}, or call them `train` and `test`',
    )
