"""`lengthgen run`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli import views
from lengthgen.cli.terminal import show, show_json
from lengthgen.core.errors import LengthgenError


def run(
    program: Path,
    /,
    *word: Annotated[str, Parameter(allow_leading_hyphen=True)],
    words_file: Annotated[Path | None, Parameter(name="--words")] = None,
    trace: bool = False,
    output: p.Output = None,
    generate: int | None = None,
    stop: str | None = None,
    task: p.ModelTask = None,
    precision: p.Bits = None,
    json: p.Json = False,
) -> None:
    """Run a program or a model on words.

    Parameters
    ----------
    program:
        A `.crasp` or `.cr` file, `file.py:function`, or a model directory.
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
    """
    results = lengthgen.run(
        program,
        word,
        words_file=words_file,
        trace=trace,
        output=output,
        generate=generate,
        stop=stop,
        task=task,
        precision=precision,
    )
    if not word and words_file is None:
        raise LengthgenError("there is no word to run on", "add some, or `--words FILE`")
    if json:
        show_json(results, exclude_none=True)
    elif results:
        show(("\n\n" if trace else "\n").join(map(views.word_result, results)))
