"""What theory says about a task."""

from collections.abc import Sequence
from pathlib import Path

from lengthgen.automata.regex_list import read_regexes
from lengthgen.core.errors import require_choice
from lengthgen.core.options import POSITION_SCHEMES, ReadAt
from lengthgen.core.records import Verdict
from lengthgen.core.settings import RunSettings
from lengthgen.core.vocabulary import Word
from lengthgen.task.base import Task
from lengthgen.task.diversity import diversity_warnings
from lengthgen.task.examples.task import ExampleTask
from lengthgen.task.resolve import TaskLike, resolve, resolve_all
from lengthgen.training.plan import bins_for, planned_lengths
from lengthgen.workflows.arguments import position_schemes
from lengthgen.workflows.predicting.judge import Judge
from lengthgen.workflows.predicting.ngram_verdicts import assuming_distinct_ngrams


def predict(
    task: TaskLike | None = None,
    *,
    regex: str | None = None,
    alphabet: Word | None = None,
    format: str | None = None,
    read_at: ReadAt | None = None,
    pe: str | None = None,
    train_length: int | None = None,
    test_length: int | None = None,
) -> Verdict:
    """Predict whether a transformer with the position scheme `pe` generalizes on a task.

    The task is a catalogue name, a file, `file.py:name`, a `Program` or a `CustomTask`; or give
    `regex`. The lengths matter only for warnings about the training data, and for a file of
    examples, where a program is fitted to those of up to `train_length`.

    >>> import lengthgen
    >>> lengthgen.predict(regex="(ab|c)*").prediction
    'generalizes'
    """
    chosen = resolve(task, regex=regex, alphabet=alphabet, format=format, read_at=read_at)
    return verdict_for(chosen, pe, train_length, test_length)


def predict_all(
    tasks: Sequence[TaskLike],
    regexes: Sequence[str],
    regex_file: Path | None,
    *,
    alphabet: Word | None,
    format: str | None,
    read_at: ReadAt | None,
    pe: str | None,
    train_length: int | None,
    test_length: int | None,
) -> list[Verdict]:
    """`predict` for each task and each of the schemes, in order."""
    schemes = [None] if pe is None else position_schemes(pe)
    listed = read_regexes(regex_file) if regex_file else []
    chosen = resolve_all(
        tasks,
        [*regexes, *(pattern for _, pattern in listed)],
        places=[*(None for _ in regexes), *(place for place, _ in listed)],
        alphabet=alphabet,
        format=format,
        read_at=read_at,
    )
    return [
        verdict_for(task, each, train_length, test_length) for task in chosen for each in schemes
    ]


def verdict_for(
    task: Task,
    pe: str | None,
    train_length: int | None = None,
    test_length: int | None = None,
    *,
    packed: bool = False,
) -> Verdict:
    pe = task.usual_pe if pe is None else pe
    require_choice("position scheme", pe, POSITION_SCHEMES)
    train_length, test_length = planned_lengths(task, train_length, test_length)
    verdict = Judge(task, pe, train_length).verdict(packed=packed)
    if task.copies_by_ngrams:
        return assuming_distinct_ngrams(verdict, task, train_length, test_length)
    warnings = verdict.warnings
    if isinstance(task, ExampleTask):
        warnings += task.warnings_on(bins_for(task, train_length, test_length))
    elif not (verdict.basis == "raspl" or task.usual_pe == "learned"):
        return verdict
    warnings = (*diversity_warnings(task, train_length, test_length), *warnings)
    return verdict.model_copy(update={"warnings": warnings})


def verdict_on_run(task: Task, run: RunSettings) -> Verdict:
    return verdict_for(task, run.pe, run.train_length, run.test_length, packed=run.training.packed)
