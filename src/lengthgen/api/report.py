"""A report on whatever runs a directory holds, finished or not."""

import os
from pathlib import Path

from lengthgen.api.arguments import command
from lengthgen.core.errors import LengthgenError
from lengthgen.experiments.cells import run_directories
from lengthgen.experiments.summary import report_outputs, summarize
from lengthgen.results.protocol import read_protocol
from lengthgen.results.records import Study
from lengthgen.task.resolve import TaskLike, resolve


@command
def report(directory: str | os.PathLike[str], *tasks: TaskLike, overwrite: bool = False) -> Study:
    """Write `report.html` and `results.csv` again, for all runs of a sweep or a study so far.

    Tasks in Python get a verdict only if they are named again in `tasks`.
    """
    folder = Path(directory)
    paths = run_directories(folder)
    if not paths:
        raise LengthgenError(f"{folder} holds no runs", "give the `--out` of a sweep or a study")
    known = {task.spec: task for task in map(resolve, tasks)}
    return summarize(paths, known, report_outputs(folder, overwrite), "", read_protocol(folder))
