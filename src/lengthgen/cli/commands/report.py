"""`lengthgen report`."""

from pathlib import Path

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.commands.study import show_study


def report(
    directory: Path, /, *tasks: str, overwrite: p.Overwrite = False, json: p.Json = False
) -> None:
    """Write the report on a sweep's or a study's runs again, with whichever have finished.

    Parameters
    ----------
    directory:
        The `--out` of the sweep or the study.
    tasks:
        Any of its tasks that are in Python, as `file.py:name`, so that they get a verdict.
    """
    show_study(lengthgen.report(directory, *tasks, overwrite=overwrite), json=json)
