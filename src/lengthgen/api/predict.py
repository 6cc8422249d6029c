"""What theory says about a task."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack, overload

from lengthgen.api.arguments import command
from lengthgen.automata.regex_list import read_regexes
from lengthgen.core.errors import require_seconds
from lengthgen.core.options import TaskOptions
from lengthgen.model.methods import Choices, Method, methods
from lengthgen.results.records import Verdict
from lengthgen.results.rows import Rows
from lengthgen.results.settings import DEFAULT_ARCH, NO_POSITIONS
from lengthgen.task.base import Task
from lengthgen.task.resolve import TaskLike, resolve_all
from lengthgen.verdicts.judge import DEFAULT_SECONDS
from lengthgen.verdicts.verdict import verdict_for


@overload
def predict(
    task: TaskLike | None = None,
    *,
    regex: str | None = None,
    pe: str | None = None,
    arch: str | None = None,
    train_length: int | None = None,
    test_length: int | None = None,
    timeout: float = DEFAULT_SECONDS,
    **options: Unpack[TaskOptions],
) -> Verdict: ...


@overload
def predict(
    task: TaskLike | None = None,
    *tasks: TaskLike,
    regex: str | Sequence[str] | None = None,
    regex_file: str | os.PathLike[str] | None = None,
    pe: Choices | None = None,
    arch: Choices | None = None,
    train_length: int | None = None,
    test_length: int | None = None,
    timeout: float = DEFAULT_SECONDS,
    **options: Unpack[TaskOptions],
) -> list[Verdict]: ...


@command
def predict(
    task: TaskLike | None = None,
    *tasks: TaskLike,
    regex: str | Sequence[str] | None = None,
    regex_file: str | os.PathLike[str] | None = None,
    pe: Choices | None = None,
    arch: Choices | None = None,
    train_length: int | None = None,
    test_length: int | None = None,
    timeout: float = DEFAULT_SECONDS,
    **options: Unpack[TaskOptions],
) -> Verdict | list[Verdict]:
    """Predict whether a transformer with the position scheme `pe` generalizes on a task.

    The task is a catalogue name, a file, `file.py:name`, a `Program` or a `CustomTask`; or give
    `regex`. The lengths matter only for warnings about the training data, and for a file of
    examples, where a program is fitted to those of up to `train_length`. A function without a
    program is called for up to `timeout` seconds a verdict.

    One task and one scheme give one verdict. Several tasks, a `regex_file`, or a list of regexes or
    schemes give a list, with the schemes of each task together.

    >>> import lengthgen
    >>> lengthgen.predict(regex="(ab|c)*").prediction
    'generalizes'
    >>> [each.prediction for each in lengthgen.predict(regex="(aa)*", pe="none,learned")]
    ['fails', 'generalizes']
    """
    require_seconds("the timeout", timeout)
    compared = methods(arch, pe)
    patterns = [regex] if isinstance(regex, str) else regex or []
    placed: list[tuple[str | None, str]] = [(None, pattern) for pattern in patterns]
    if regex_file is not None:
        placed += read_regexes(Path(regex_file))
    chosen = resolve_all(
        tasks if task is None else [task, *tasks],
        [pattern for _, pattern in placed],
        places=[place for place, _ in placed],
        identified=False,
        **options,
    )
    verdicts = Rows(
        _verdict(each, method, timeout, train_length, test_length)
        for each in chosen
        for method in compared
    )
    has_list = regex_file is not None or any(
        isinstance(each, list | tuple) for each in (regex, pe, arch)
    )
    return verdicts if has_list or len(verdicts) > 1 else verdicts[0]


def _verdict(task: Task, method: Method, seconds: float, *lengths: int | None) -> Verdict:
    pe = NO_POSITIONS if method.pe is None and not method.takes_positions else method.pe
    train_length, test_length = lengths
    return verdict_for(
        task, pe, train_length, test_length, arch=method.arch or DEFAULT_ARCH, seconds=seconds
    )
