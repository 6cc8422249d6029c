"""`lengthgen compile`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.terminal import show_result
from lengthgen.core import options


def compile(
    program: str | None = None,
    /,
    *,
    out: Path,
    max_length: int | None = None,
    values: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    dtype: options.Precision | None = None,
    architecture: options.Architecture | None = None,
    via: options.Via | None = None,
    output: p.Output = None,
    regex: p.Regex = None,
    posed: p.Posed = p.NOT_GIVEN,
    data: p.Data = p.NOT_GIVEN,
    overwrite: p.Overwrite = False,
    json: p.Json = False,
) -> None:
    """Turn a program into transformer weights that are exact up to a stated length.

    Parameters
    ----------
    program:
        A `.crasp` or `.cr` file, `file.py:function`, or a task that has a program.
    out:
        The model's directory.
    max_length:
        The length to be exact at; by default 10,000, or 128 with a table of positions.
    values:
        For RASP-L, the range of the input, which `check` calls `--tokens`; by default `0..15`, or a
        task's tokens.
    dtype:
        By default float32, if that is exact at the length.
    architecture:
        For C-RASP: a Limit Transformer, a standard one, or one that is the same at every offset.
    via:
        Which of a task's programs to take; `temporal` goes by a C-RASP+ program's formula.
    """
    result = lengthgen.compile(
        program,
        out=out,
        overwrite=overwrite,
        max_length=max_length,
        values=values,
        dtype=dtype,
        architecture=architecture,
        via=via,
        output=output,
        regex=regex,
        **posed,
        **data,
    )
    show_result(result, json=json)
