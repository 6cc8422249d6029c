"""A worker process: trains the runs that standard input names.

Each line of it holds, in JSON, a directory and whether to search its model for errors. The worker
answers in JSON lines: the fields of a `StepReport` while training, then `{}` or `{"error": text}`,
and `{"warning": text}` at any time.
"""

import json
import os
import sys
import threading
import warnings
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from lengthgen.core.errors import LengthgenError, LengthgenWarning
from lengthgen.core.hardware import PATH_VARIABLE
from lengthgen.core.memory import OutOfMemoryError
from lengthgen.experiments.error_search import search_once
from lengthgen.results.progress import StepReport
from lengthgen.results.run_directory import SETTINGS, describe
from lengthgen.task.resolve import build
from lengthgen.task.sources.identity import require_unchanged

_build_once = lru_cache(maxsize=1)(build)


def main() -> None:
    # Whatever a library prints must not get into the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    orders: SimpleQueue[tuple[str, bool]] = SimpleQueue()
    threading.Thread(target=_listen, args=(orders,), daemon=True).start()

    def say(**message: object) -> None:
        answers.write(json.dumps(message) + "\n")

    show = warnings.showwarning

    def pass_on(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if issubclass(category, LengthgenWarning):
            say(warning=str(message))
        else:
            show(message, category, *place)

    warnings.showwarning = pass_on  # type: ignore[assignment]
    while True:
        directory, searches = orders.get()
        try:
            train_directory(Path(directory), lambda report: say(**report._asdict()), searches)
        except LengthgenError as error:
            say(error=describe(error), out_of_memory=isinstance(error, OutOfMemoryError))
        else:
            say()


def train_directory(
    directory: Path, on_step: Callable[[StepReport], None], searches: bool = False
) -> None:
    # Imported late, so that a parent's death is noticed even while torch loads.
    from lengthgen.training.loop import train_run

    # Last, so that the caller's own files cannot hide a library.
    callers = os.environ.get(PATH_VARIABLE, "").split(os.pathsep)
    sys.path += [each for each in callers if each and each not in sys.path]
    settings = SETTINGS.read(directory)
    with warnings.catch_warnings(action="ignore", category=LengthgenWarning):  # shown once already
        # Only examples are looked for near the run, and any other task is built once for all runs.
        near = directory if settings.task.kind == "examples" else None
        task = _build_once(settings.task, near)
        require_unchanged(task, settings.task, settings.test_length, settings.task_digest)
    result = train_run(task, settings, directory, on_step)
    if searches:
        search_once(task, directory, result)


def _listen(orders: SimpleQueue[tuple[str, bool]]) -> None:
    for line in sys.stdin:
        orders.put(json.loads(line))
    # The pipe closes however the parent dies. Every write is atomic, so stopping here is safe.
    os._exit(0)


if __name__ == "__main__":
    main()
