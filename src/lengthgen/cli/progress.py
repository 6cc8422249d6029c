"""Progress on standard error: live bars in a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lengthgen.cli.terminal import complain, escape
from lengthgen.core.wording import elided

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

    from lengthgen.results.progress import ProgressCallback, RunProgress

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def showing_progress(tensorboard: Path | None = None) -> "Iterator[ProgressCallback]":
    log = None
    if tensorboard is not None:
        from lengthgen.reporting.tensorboard import TensorBoard

        log = TensorBoard(tensorboard)
    with _on_standard_error() as show:

        def update(run: "RunProgress") -> None:
            show(run)
            if log:
                log(run)

        yield update


@contextmanager
def _on_standard_error() -> "Iterator[ProgressCallback]":
    if not sys.stderr.isatty():
        yield _Lines().update
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[measures]}", markup=False),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
    ) as display:
        yield _Bars(display).update


def _label(run: "RunProgress") -> str:
    from lengthgen.results.views.tasks import method  # `--help` does not wait for the records

    trained = method(elided(run.arch, 40), elided(run.pe, 40))
    return escape(", ".join(filter(None, [elided(run.task, 60), trained, f"seed {run.seed}"])))


def _measures(run: "RunProgress") -> str:
    if run.loss is None or run.accuracy is None:
        return ""
    return f"loss {run.loss:#.3g}, accuracy {int(100 * run.accuracy)}%"


class _Lines:
    def __init__(self) -> None:
        self._last_line: dict[tuple[str, str, str, int], float] = {}

    def update(self, run: "RunProgress") -> None:
        key, now = (run.task, run.arch, run.pe, run.seed), time.monotonic()
        if run.finished:
            complain(f"{_label(run)}: finished")
        elif (
            run.step
            and now - self._last_line.get(key, -_SECONDS_BETWEEN_LINES) >= _SECONDS_BETWEEN_LINES
        ):
            self._last_line[key] = now
            parts = [f"{_label(run)}: step {run.step} of {run.steps}", _measures(run)]
            complain(", ".join(filter(None, parts)))


class _Bars:
    """A bar for each run under way, below one for all runs together."""

    def __init__(self, display: "Progress") -> None:
        self._display = display
        self._overall = display.add_task("finished runs", total=0, visible=False, measures="")
        self._bars: dict[tuple[str, str, str, int], TaskID] = {}

    def update(self, run: "RunProgress") -> None:
        display, key = self._display, (run.task, run.arch, run.pe, run.seed)
        if key not in self._bars:
            self._bars[key] = display.add_task(_label(run), total=run.steps, measures="")
            display.update(self._overall, total=len(self._bars), visible=len(self._bars) > 1)
        display.update(
            self._bars[key],
            completed=run.step,
            visible=run.step > 0 and not run.finished,
            measures=_measures(run),
        )
        if run.finished:
            display.advance(self._overall)
