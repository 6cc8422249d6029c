"""`lengthgen inspect`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli import terminal
from lengthgen.cli.terminal import show_json


def inspect(
    model: str,
    word: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    out: Path | None = None,
    show: Annotated[list[str] | None, Parameter(json_list=False)] = None,
    precision: p.Bits = None,
    task: p.ModelTask = None,
    pe: str | None = None,
    overwrite: p.Overwrite = False,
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
    pe:
        For a model with a position scheme of your own, that scheme's `file.py:Name`.
    """
    from lengthgen.inspection.view import inspection_view  # loads torch
    from lengthgen.results.views import text

    result = lengthgen.inspect(
        model,
        word,
        out=out,
        overwrite=overwrite,
        show=show or (),
        precision=precision,
        task=task,
        pe=pe,
    )
    if json:
        show_json([result])
    else:
        terminal.show(text.render(inspection_view(result)))
