"""`lengthgen check`."""

from typing import Annotated

from cyclopts import Parameter

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.terminal import complain, show, show_json


def check(
    program: p.Program = None,
    /,
    *,
    arch: p.Arch = None,
    pe: Annotated[str | None, Parameter(help="A position scheme, as `file.py:Name`.")] = None,
    output: p.Output = None,
    tokens: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    values: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    json: p.Json = False,
) -> int:
    """Check and measure a program, or check that a task, architecture or scheme keeps its contract.

    Parameters
    ----------
    tokens:
        For RASP-L, the range of the input, which `compile` calls `--values`; by default `0..15`, or
        a task's tokens.
    values:
        For RASP-L, the range that every line's values must keep to, as in `-128..127`.
    """
    from lengthgen.results.views import programs, text  # `--help` does without pydantic

    result = lengthgen.check(program, arch=arch, pe=pe, output=output, tokens=tokens, values=values)
    for problem in result.problems:
        complain(problem.text if problem.severity == "error" else f"warning: {problem.text}")
    if json:
        show_json([result])
    elif result.kind:
        show(text.render(programs.check_summary(str(program or arch or pe), result)))
    return 0 if result.kind else 2  # measured, even if it breaks a rule of RASP-L
