"""`lengthgen export`."""

from pathlib import Path

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.terminal import show_result
from lengthgen.core import options


def export(
    model_dir: Path,
    /,
    *,
    to: options.Library,
    out: Path,
    max_length: int | None = None,
    overwrite: p.Overwrite = False,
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
    result = lengthgen.export(model_dir, to=to, out=out, overwrite=overwrite, max_length=max_length)
    show_result(result, json=json)
