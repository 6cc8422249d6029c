"""One table and one set of figures from several studies, sweeps and evaluations."""

import os
import shlex
from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import Path

from lengthgen.api.arguments import command
from lengthgen.core.errors import LengthgenError
from lengthgen.core.outputs import Outputs
from lengthgen.experiments.cells import name_of, read_cells, run_directories, task_of
from lengthgen.experiments.comparison.contenders import contenders_in, scored_outside
from lengthgen.experiments.comparison.table import comparison_of
from lengthgen.results.comparison import Comparison
from lengthgen.results.evaluation import EVALUATION
from lengthgen.results.protocol import Protocol, read_protocol
from lengthgen.results.run_directory import SETTINGS

_PAGE = "comparison.html"


@command
def compare(
    *directories: str | os.PathLike[str],
    out: str | os.PathLike[str] = "studies/compared",
    overwrite: bool = False,
) -> Comparison:
    """Set the methods of several results side by side. Nothing is trained, and no code is run.

    Each directory is the `out` of a study, a sweep, `train` or `eval`. Into `out` go
    `comparison.html`, and a folder with the figures as PDF and SVG and the table as LaTeX and CSV.
    """
    folders = list(dict.fromkeys(map(Path, directories)))
    runs = {path: folder for folder in folders for path in _runs_in(folder)}
    protocol = reduce(or_, map(read_protocol, folders), Protocol())
    cells, _ = read_cells(list(runs), protocol)
    homes = {each.task: runs[path] for each, cell in cells.items() for path in cell.finished}
    names = {each.task: name_of(each.task) for each in cells}
    names |= {spec: task.name for spec, at in homes.items() if (task := task_of(spec, {}, at))}
    contenders = contenders_in(cells, names, protocol)
    for evaluation in map(EVALUATION.read, filter(EVALUATION.exists_in, folders)):
        outside = scored_outside(evaluation)
        outside = replace(outside, task=names.get(outside.spec, outside.task))
        if any((each.task, each.method) == (outside.task, outside.method) for each in contenders):
            raise LengthgenError(f"`{outside.method}` has two results on `{outside.task}`")
        contenders.append(outside)
    if (found := comparison_of(contenders, protocol.omissions)) is None:
        raise LengthgenError(
            "no task in these directories has results for two methods",
            "`study` takes several with `--pe` and `--arch`",
        )

    from lengthgen.reporting.comparison import files  # matplotlib is slow to load

    found = found.model_copy(update={"report": str(Path(out, _PAGE))})
    written, section = files.render_comparison(found)
    again = shlex.join(["lengthgen", "compare", *map(str, folders), f"--out={out}"])
    page = files.render_comparison_page(found, section, again)
    Outputs(Path(out), overwrite, "a comparison").write({**written, _PAGE: page})
    return found


def _runs_in(folder: Path) -> list[Path]:
    runs = [folder] if SETTINGS.exists_in(folder) else run_directories(folder)
    if not (runs or EVALUATION.exists_in(folder)):
        raise LengthgenError(
            f"{folder} holds no results", "give the `--out` of a study, a sweep, `train` or `eval`"
        )
    return runs
