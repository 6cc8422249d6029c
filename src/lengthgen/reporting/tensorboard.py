"""Training curves for TensorBoard."""

import hashlib
import os
import re
from pathlib import Path
from typing import Any

from lengthgen.core.extras import import_extra
from lengthgen.core.outputs import make_directory
from lengthgen.results.progress import RunProgress


class TensorBoard:
    """An `on_progress` callback that logs each run's loss and accuracy in a folder of its own."""

    def __init__(self, directory: str | os.PathLike[str]) -> None:
        self._summary = import_extra("tensorboard.summary", "tensorboard")
        self._directory = Path(directory)
        make_directory(self._directory)
        self._writers: dict[str, Any] = {}
        self._logged: dict[str, tuple[float, float]] = {}

    def __call__(self, run: RunProgress) -> None:
        name = _folder_name(run)
        if run.loss is not None and run.accuracy is not None:
            self._log(name, run.step, run.loss, run.accuracy)
        if run.finished and name in self._writers:
            self._writers.pop(name).close()

    def _log(self, name: str, step: int, loss: float, accuracy: float) -> None:
        if self._logged.get(name) == (loss, accuracy):  # reports come more often than measurements
            return
        self._logged[name] = loss, accuracy
        if name not in self._writers:
            self._writers[name] = self._summary.Writer(str(self._directory / name))
        self._writers[name].add_scalar("loss", loss, step)
        self._writers[name].add_scalar("accuracy", accuracy, step)
        self._writers[name].flush()


def _folder_name(run: RunProgress) -> str:
    """The hash tells apart tasks that differ only in punctuation, as regular expressions do."""
    label = f"{run.task}-{run.arch}-{run.pe}"
    digest = hashlib.sha256(label.encode(errors="replace")).hexdigest()[:6]
    return f"{re.sub(r'[^A-Za-z0-9_=-]+', '_', label)[:100]}-{digest}-seed{run.seed}"
