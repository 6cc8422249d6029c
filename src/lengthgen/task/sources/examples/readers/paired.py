"""Prompts in one file, and their answers on the same lines of another."""

from itertools import zip_longest
from pathlib import Path

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.files import read_source
from lengthgen.core.source import Source
from lengthgen.task.sources.examples import files
from lengthgen.task.sources.examples.readers.base import DataFile, lines_of
from lengthgen.task.sources.examples.rows import Rows

_HUANGS_TESTS = "val_src_bin*.txt*"


def read(file: DataFile) -> Rows:
    prompts, targets = file.source, files.target_files(file.path)
    if not (target := next(filter(Path.is_file, targets), None)):
        raise LengthgenError(
            f"{file.path} holds prompts, but there is no "
            f"{targets[0] if targets else '.tgt file'} with their answers",
            "put it beside the prompts, with one answer on each line",
        )
    answers = read_source(target, max_bytes=file.max_bytes)
    rows = paired_rows(prompts, answers, labelled=files.suffix_of(file.path) == ".tok")
    # The language sets of Bhattamishra et al. and of Huang et al. have these names.
    rows.tagged = "_src" in file.path.name and any(file.path.parent.glob(_HUANGS_TESTS))
    return rows


def paired_rows(prompts: Source, answers: Source, *, labelled: bool = False) -> Rows:
    """Beside a label, as in FLaRe, a blank line is the empty word."""
    rows = Rows([f"{prompts.name}:"], labelled)
    sides = (map(str.strip, lines_of(each.text)) for each in (prompts, answers))
    for number, (prompt, answer) in enumerate(zip_longest(*sides), start=1):
        if not (prompt or answer):
            continue
        if not answer or prompt is None or not (prompt or labelled):
            raise _out_of_step(number, *((prompts, answers) if prompt else (answers, prompts)))
        try:
            rows.add(number, prompt, answer)
        except LengthgenError:
            with located(f"{prompts.name}:{number}"):
                raise
    return rows


def _out_of_step(number: int, full: Source, blank: Source) -> LengthgenError:
    one, other = (each.text.rstrip().count("\n") + 1 for each in (full, blank))
    return LengthgenError(
        f"{full.name}:{number}: {blank.name} has nothing in this line, so the two files may be "
        f"out of step; they have {one:,} and {other:,} lines",
        "give them the same lines, and write `ε` for an empty prompt or answer",
    )
