"""`lengthgen run`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.predictor_parameters import Asked
from lengthgen.cli.terminal import show_json, show_result
from lengthgen.core.errors import LengthgenError


def run(
    program: str,
    /,
    *word: Annotated[str, Parameter(allow_leading_hyphen=True)],
    words_file: Annotated[Path | None, Parameter(name="--words")] = None,
    trace: bool = False,
    output: p.Output = None,
    generate: int | None = None,
    stop: str | None = None,
    task: str | None = None,
    regex: p.Regex = None,
    posed: p.Posed = p.NOT_GIVEN,
    data: p.Data = p.NOT_GIVEN,
    asked: Asked = p.NOT_GIVEN,
    json: p.Json = False,
) -> None:
    """Run a program or a model on words.

    Parameters
    ----------
    program:
        A `.crasp` or `.cr` file, `file.py:function` in RASP-L, or any model that `eval` takes.
    word:
        Tokens separated by spaces, which are optional if each is one character. `ε` is empty.
    words_file:
        A file with one word a line.
    trace:
        Show every rule at every position.
    generate:
        Continue each word by up to this many tokens.
    stop:
        End generation at this token.
    task:
        For a model, its task if that is in Python or it has none. A function then answers it.
    """
    with redirect_stdout(sys.stderr):  # what a user's function prints is no result
        results = lengthgen.run(
            program,
            word,
            words_file=words_file,
            trace=trace,
            output=output,
            generate=generate,
            stop=stop,
            task=task,
            regex=regex,
            **posed,
            **data,
            **asked,
        )
    if not word and words_file is None:
        raise LengthgenError("there is no word to run on", "add some, or `--words FILE`")
    if json:
        show_json(results, exclude_none=True)
    elif results:
        show_result(results, json=False)
