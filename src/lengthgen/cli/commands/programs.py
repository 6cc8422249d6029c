"""Commands that run and check programs."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli import views
from lengthgen.cli.app import app
from lengthgen.cli.terminal import complain, show, show_json
from lengthgen.core.errors import LengthgenError


@app.command(sort_key=5)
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


@app.command(sort_key=6)
def check(
    program: p.Program,
    /,
    *,
    output: p.Output = None,
    tokens: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    values: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    json: p.Json = False,
) -> int:
    """Check that a program keeps its language's rules, and give its size and depth.

    Parameters
    ----------
    tokens:
        For RASP-L, the range of the input, which `compile` calls `--values`; by default `0..15`, or
        a task's tokens.
    values:
        For RASP-L, the range that every line's values must keep to, as in `-128..127`.
    """
    result = lengthgen.check(program, output=output, tokens=tokens, values=values)
    for problem in result.problems:
        complain(problem.text if problem.severity == "error" else f"warning: {problem.text}")
    if json:
        show_json([result])
    elif result.kind:
        show(views.program_check(str(program), result))
    return 0 if result.kind else 2  # measured, even if it breaks a rule of RASP-L
