"""The kinds of file that hold examples, and reading each into rows."""

import json
import re
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import Any

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.files import MEGABYTE, read_source
from lengthgen.core.source import Source
from lengthgen.core.typography import straightened
from lengthgen.core.vocabulary import Word
from lengthgen.core.wording import listing, shorten
from lengthgen.task.sources.examples.rows import COMMENT_SIGNS, Rows, headings_among, numbered_lines
from lengthgen.task.sources.examples.tables import read_table

MAX_FILE_BYTES = 500 * MEGABYTE
JSON_LINES = (".jsonl", ".ndjson")
PAIRED = (".src", ".source")
SUFFIXES = (*JSON_LINES, ".csv", ".tsv", ".txt", *PAIRED)

_SOURCE_IN_A_NAME = re.compile(r"(?<![a-z])(src|source)(?![a-z])", re.IGNORECASE)
_TARGET_FOR = {"src": ("tgt", "trg"), "source": ("target",)}
# Numbers stay as they were typed: `1.50` is not `1.5`, and no number is too long to read.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)


def read_rows(path: Path, max_bytes: int = MAX_FILE_BYTES) -> Rows:
    source, suffix = read_source(path, max_bytes=max_bytes), path.suffix.lower()
    if suffix in JSON_LINES:
        return read_json_lines(source)
    targets = target_files(path) if suffix in (*PAIRED, ".txt") else []
    if target := next(filter(Path.is_file, targets), None):
        return read_paired(source, read_source(target, max_bytes=max_bytes))
    if suffix in PAIRED:
        raise LengthgenError(
            f"{path} holds prompts, but there is no {targets[0]} with their answers",
            "put it beside the prompts, with one answer on each line",
        )
    return read_table(source)


def target_files(source: Path) -> list[Path]:
    """Where its answers may be: `a.tgt` for `a.src`, and `tgt-train.txt` for `src-train.txt`."""
    for found in list(_SOURCE_IN_A_NAME.finditer(source.name))[-1:]:
        before, after = source.name[: found.start()], source.name[found.end() :]
        case = str.upper if found[0].isupper() else str.title if found[0].istitle() else str.lower
        words = _TARGET_FOR[found[0].lower()]
        return [source.with_name(before + word + after) for word in (*map(case, words), *words)]
    return []


def read_paired(prompts: Source, answers: Source) -> Rows:
    rows = Rows(f"{prompts.name}:")
    sides = (numbered_lines(each.text) for each in (prompts, answers))
    for number, (left, right) in enumerate(zip_longest(*sides, fillvalue=(0, "")), start=1):
        prompt, answer = left[1].strip(), right[1].strip()
        if bool(prompt) != bool(answer):
            full, blank = (prompts, answers) if prompt else (answers, prompts)
            raise LengthgenError(
                f"{full.name}:{number}: {blank.name} has nothing in this line, so the two files "
                "may be out of step",
                "give them the same lines, and write `ε` for an empty prompt or answer",
            )
        if prompt:
            try:
                rows.add(number, prompt, answer)
            except LengthgenError:
                with located(f"{prompts.name}:{number}"):
                    raise
    return rows


def read_json_lines(source: Source) -> Rows:
    rows, number = Rows(f"{source.name}:"), 0
    try:
        for number, line in numbered_lines(source.text):
            line = line.strip()
            if not line or line.startswith(COMMENT_SIGNS):
                continue
            try:
                record = _record(line)
            except LengthgenError:  # only now, so that good JSON never changes
                record = _record(straightened(line))
            prompt, answer, labelled = _keys_of(tuple(record))
            if labelled and record[answer] == "":
                raise LengthgenError("the label is missing")
            rows.labelled |= labelled
            rows.add(number, _word(record, prompt), _word(record, answer))
    except LengthgenError:
        with located(f"{source.name}:{number}"):
            raise
    return rows


def _record(line: str) -> dict[str, Any]:
    remedy = 'write one object a line, as in {"prompt": "a b", "answer": "b a"}'
    if line.startswith("["):
        raise LengthgenError("this is a JSON array, not JSON Lines", remedy)
    try:
        record = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        raise LengthgenError(
            f"this is not a line of JSON: {error.msg} (column {error.colno})", remedy
        ) from None
    except RecursionError:
        raise LengthgenError("this line is nested too deeply", remedy) from None
    if not isinstance(record, dict):
        raise LengthgenError(f"`{shorten(line)}` is not an object", remedy)
    return record


@lru_cache(maxsize=16)
def _keys_of(names: tuple[str, ...]) -> tuple[str, str, bool]:
    if headings := headings_among(names):
        return names[headings.prompt], names[headings.answer], headings.labelled
    raise LengthgenError(
        "this object lacks a prompt or an answer",
        f"call them `prompt` and `answer`; its keys are: {listing(map(ascii, names))}",
    )


def _word(record: dict[str, Any], key: str) -> Word:
    value = record[key]
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list) and set(map(type, value)) <= {str}:
        return value
    found = "null" if value is None else "neither text nor a list of tokens"
    raise LengthgenError(f"{shorten(ascii(key))} is {found}")
