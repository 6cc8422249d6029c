"""Handing a model to another library."""

import os
from pathlib import Path
from typing import get_args

from lengthgen.api.arguments import command
from lengthgen.core.errors import require_between, require_choice
from lengthgen.core.options import Library
from lengthgen.core.outputs import Outputs
from lengthgen.evaluation.stored import open_compiled, trained_weights
from lengthgen.interop.export import (
    MAX_EXPORTED_LENGTH,
    export_model,
    other_architecture,
    require_exportable,
)
from lengthgen.model.registry import Choice
from lengthgen.results.storage import SETTINGS
from lengthgen.results.weights import Exported


@command
def export(
    directory: str | os.PathLike[str],
    *,
    to: Library,
    out: str | os.PathLike[str],
    overwrite: bool = False,
    max_length: int | None = None,
    pe: Choice | None = None,
) -> Exported:
    """Write a model for `"huggingface"` or `"transformer-lens"` into the directory `out`.

    The library loads the result, and its logits are compared with ours on random tokens.
    `max_length` counts the tokens after the first marker. A plug-in scheme is named again as `pe`.
    """
    require_choice("library", to, get_args(Library))
    if max_length is not None:
        require_between("`--max-length`", max_length, 1, MAX_EXPORTED_LENGTH)
    source, outputs = Path(directory), Outputs(Path(out), overwrite)
    if compiled := open_compiled(source):
        return export_model(compiled, to, max_length, outputs)
    settings = SETTINGS.read(source) if SETTINGS.exists_in(source) else None
    if settings and settings.arch_code:
        raise other_architecture()
    model = require_exportable(trained_weights(source, pe=pe))
    return export_model(model, to, max_length, outputs, SETTINGS.read(source).training.window)
