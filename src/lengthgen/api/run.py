"""Running a program or a model on words."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lengthgen.api.arguments import command
from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import MEGABYTE, read_list
from lengthgen.evaluation.crasp import run_crasp
from lengthgen.evaluation.program_arguments import (
    ProgramLike,
    load,
    text_of,
    traced,
)
from lengthgen.evaluation.raspl import run_raspl
from lengthgen.raspl.graph import Graph
from lengthgen.results.records import WordResult
from lengthgen.results.rows import Rows
from lengthgen.task.resolve import TaskLike

MAX_WORDS_BYTES = 200 * MEGABYTE
_HEADERS = ("word", "input", "string", "prompt", "sequence", "text")


@command
def run(
    program: ProgramLike,
    words: str | Iterable[Any] = (),
    *,
    words_file: str | os.PathLike[str] | None = None,
    trace: bool = False,
    output: str | None = None,
    generate: int | None = None,
    stop: int | str | None = None,
    task: TaskLike | None = None,
    precision: int | None = None,
) -> list[WordResult]:
    """Run a program, or the model in a directory, on words. Each is a string or a list of tokens.

    `trace` adds every rule's value at every position, and `output` picks a rule other than `Out`.
    `generate` continues each word by that many tokens, or up to the token `stop`. A model of a
    task in Python needs that `task` again. `precision` rounds a model to that many bits.

    >>> import lengthgen
    >>> from lengthgen.crasp import parse
    >>> majority = parse("ALPHABET: a b\\nOut = #a > #b")
    >>> [result.accepted for result in lengthgen.run(majority, ["aab", "ab"])]
    [True, False]
    """
    given = [words] if isinstance(words, str) else words
    placed = [(f"word {number}", word) for number, word in enumerate(given, start=1)]
    listed = []
    if words_file is not None:
        listed = read_list(words_file, max_bytes=MAX_WORDS_BYTES, headers=_HEADERS)
    placed += listed
    if stop is not None and generate is None:
        raise LengthgenError("`--stop` ends generation", "add `--generate N`, the most to generate")

    if isinstance(program, str | os.PathLike) and Path(program).is_dir():
        if trace or output:
            raise LengthgenError(
                "`--trace` and `--output` are for programs",
                "`lengthgen inspect` looks into a model",
            )
        from lengthgen.evaluation.model_runs import run_model  # loads torch

        with _suspecting_a_title(listed):
            return Rows(run_model(Path(program), placed, task, precision, generate, stop))
    if task is not None or precision is not None:
        raise LengthgenError("`--task` and `--precision` are for models, and this is a program")
    loaded = traced(load(program, text_of(program), output))
    with _suspecting_a_title(listed):
        if isinstance(loaded, Graph):
            return Rows(run_raspl(loaded, placed, trace=trace, generate=generate, stop=stop))
        return Rows(run_crasp(loaded, placed, trace=trace, generate=generate, stop=stop))


@contextmanager
def _suspecting_a_title(lines: Sequence[tuple[str, str]]) -> Iterator[None]:
    """It is never skipped: a mistyped word would shift every result by a line."""
    try:
        yield
    except LengthgenError as error:
        if len(lines) < 2 or not error.message.startswith(f"{lines[0][0]}: "):
            raise
        remedy = "; ".join(filter(None, [error.remedy, "if this line is a title, remove it"]))
        raise LengthgenError(error.message, remedy) from None
