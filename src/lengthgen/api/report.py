"""A report on whatever runs a directory holds, finished or not."""

import os
from pathlib import Path

from lengthgen.api.arguments import command
from lengthgen.core.errors import LengthgenError
from lengthgen.experiments.summary import report_outputs, summarize
from lengthgen.results.records import Study
from lengthgen.results.run_directory import RUNS_FOLDER
from lengthgen.task.resolve import TaskLike, resolve


@command
def report(directory: str | os.PathLike[str], *tasks: TaskLike, overwrite: bool = False) -> Study:
    """Write `report.html` and `results.csv` again, for all runs of a sweep or a study so far.

    Tasks in Python get a verdict only if they are named again in `tasks`.
    """
    folder = Path(directory)
    paths = sorted(folder.glob(f"{RUNS_FOLDER}/[!.]*/"))
    if not paths:
        raise LengthgenError(f"{folder} holds no runs", "give the `--out` of a sweep or a study")
    known = {task.spec: task for task in map(resolve, tasks)}
    return summarize(paths, known, report_outputs(folder, overwrite))
