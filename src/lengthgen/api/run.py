"""Running a program or a model on words."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Unpack

from lengthgen.api.arguments import command
from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import MEGABYTE, read_list
from lengthgen.core.framing import suspecting_a_title
from lengthgen.core.predictor_options import QueryOptions
from lengthgen.evaluation.load import ModelLike, Request, load
from lengthgen.results.records import WordResult
from lengthgen.results.rows import Rows
from lengthgen.task.resolve import TaskLike

MAX_WORDS_BYTES = 200 * MEGABYTE
_HEADERS = ("word", "input", "string", "prompt", "sequence", "text")


@command
def run(
    program: ModelLike,
    words: str | Iterable[Any] = (),
    *,
    words_file: str | os.PathLike[str] | None = None,
    trace: bool = False,
    output: str | None = None,
    generate: int | None = None,
    stop: int | str | None = None,
    task: TaskLike | None = None,
    regex: str | None = None,
    **options: Unpack[QueryOptions],
) -> list[WordResult]:
    """Run a program, or any model that `eval` takes, on words.

    A word is a string or a list of tokens.

    `trace` adds every rule's value at every position, and `output` picks a rule other than `Out`.
    `generate` continues each word by that many tokens, or up to the token `stop`. A model of a
    task in Python needs that `task` again. A function is a RASP-L program, unless it has a `task`.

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

    is_named = isinstance(program, str | os.PathLike)
    if task is None and regex is None and not (is_named and Path(str(program)).is_dir()):
        options = options | {"raspl": True}
    predictor = load(Request(program, task, regex, options, output=output))
    if predictor.trained_on:
        raise LengthgenError(
            f"`{predictor.task.name}` gives other examples than the model was trained on",
            "only `eval` and `falsify` take another task",
        )
    predictor.prepare(())
    with suspecting_a_title(listed), predictor.computing():
        return Rows(predictor.run(placed, trace=trace, generate=generate, stop=stop))
