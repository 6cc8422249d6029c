"""`lengthgen compare`."""

from pathlib import Path

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.terminal import show_result


def compare(
    *directories: Path,
    out: Path = Path("studies/compared"),
    overwrite: p.Overwrite = False,
    json: p.Json = False,
) -> None:
    """Merge results into one table of tasks against methods, with figures for a paper.

    Parameters
    ----------
    directories:
        Each is the `--out` of a study, a sweep, `train` or `eval`.
    out:
        The directory for the page, the figures and the tables.
    """
    show_result(lengthgen.compare(*directories, out=out, overwrite=overwrite), json=json)
