"""Commands that compile, inspect and export weights."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli import views
from lengthgen.cli.app import app
from lengthgen.cli.terminal import show_result
from lengthgen.core import options


@app.command(sort_key=9)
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
    alphabet: p.Alphabet = None,
    format: p.Format = None,
    read_at: p.ReadAt = None,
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
        max_length=max_length,
        values=values,
        dtype=dtype,
        architecture=architecture,
        via=via,
        output=output,
        regex=regex,
        alphabet=alphabet,
        format=format,
        read_at=read_at,
    )
    show_result(result, views.compiled, json=json)


@app.command(sort_key=10)
def inspect(
    model: str,
    word: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    out: Path | None = None,
    show: Annotated[list[str] | None, Parameter(json_list=False)] = None,
    precision: p.Bits = None,
    task: p.ModelTask = None,
    json: p.Json = False,
) -> None:
    """Look inside a model: its regularizer, product functions, attention and activations.

    Parameters
    ----------
    model:
        A model's directory, or a Hugging Face GPT-2 such as `openai-community/gpt2`.
    word:
        The input on which to take activations.
    out:
        A directory for pictures.
    show:
        The activations to picture, as in `blocks.0.mlp.*`. May be repeated.
    """
    result = lengthgen.inspect(
        model, word, out=out, show=show or (), precision=precision, task=task
    )
    show_result(result, views.inspection, json=json)


@app.command(sort_key=11)
def export(
    model_dir: Path,
    /,
    *,
    to: options.Library,
    out: Path,
    max_length: int | None = None,
    json: p.Json = False,
) -> None:
    """Write a model in another library's format, and check it there.

    Parameters
    ----------
    model_dir:
        A directory made by `train` or `compile`.
    to:
        The library.
    out:
        A new directory.
    max_length:
        The most tokens after the first marker; by default the model's own, or 128 if it has none.
    """
    result = lengthgen.export(model_dir, to=to, out=out, max_length=max_length)
    show_result(result, views.exported, json=json)
