"""What theory says about a task."""

from collections.abc import Sequence
from pathlib import Path

from lengthgen.api.arguments import position_schemes
from lengthgen.automata.regex_list import read_regexes
from lengthgen.core.options import ReadAt
from lengthgen.core.vocabulary import Word
from lengthgen.results.records import Verdict
from lengthgen.task.resolve import TaskLike, resolve, resolve_all
from lengthgen.verdicts.verdict import verdict_for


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
