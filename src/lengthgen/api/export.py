"""Handing a model to another library."""

import os
from pathlib import Path
from typing import get_args

from lengthgen.api.arguments import command
from lengthgen.core.errors import require_between, require_choice
from lengthgen.core.options import Library
from lengthgen.core.outputs import Outputs, note_input
from lengthgen.evaluation.stored import open_compiled, trained_weights
from lengthgen.interop.export import MAX_EXPORTED_LENGTH, export_model
from lengthgen.model.store import WEIGHTS_FILE
from lengthgen.results.weights import Exported


@command
def export(
    directory: str | os.PathLike[str],
    *,
    to: Library,
    out: str | os.PathLike[str],
    overwrite: bool = False,
    max_length: int | None = None,
) -> Exported:
    """Write a model for `"huggingface"` or `"transformer-lens"` into the directory `out`.

    The library loads the result, and its logits are compared with ours on random tokens.
    `max_length` counts the tokens after the first marker.
    """
    require_choice("library", to, get_args(Library))
    if max_length is not None:
        require_between("`--max-length`", max_length, 1, MAX_EXPORTED_LENGTH)
    model = open_compiled(Path(directory)) or trained_weights(Path(directory))
    note_input(Path(directory, WEIGHTS_FILE))
    return export_model(model, to, max_length, Outputs(Path(out), overwrite))
