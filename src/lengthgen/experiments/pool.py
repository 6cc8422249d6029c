"""Trains runs side by side, each in a worker process.

The workers are plain subprocesses. Those of `multiprocessing` would import the caller's script a
second time, and would outlive a parent that is killed.
"""

import json
import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple


class Event(NamedTuple):
    """News of a run: a step reached, or its end, with an error if it failed."""

    directory: Path
    step: int | None = None
    error: str | None = None


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def train_all(directories: Sequence[Path], workers: int) -> Generator[Event, None, None]:
    """Carry out the prepared runs. One that fails does not stop the others."""
    waiting = deque(directories)
    events: SimpleQueue[tuple[_Worker, str]] = SimpleQueue()
    busy: dict[_Worker, Path] = {}
    started: list[_Worker] = []

    def assign(worker: "_Worker | None") -> None:
        if worker is None:
            worker = _Worker(events)
            started.append(worker)
        busy[worker] = waiting.popleft()
        worker.send(busy[worker])

    try:
        for _ in range(min(workers, len(waiting))):
            assign(None)
        while busy:
            worker, line = events.get()
            if worker not in busy:
                continue
            message = json.loads(line) if line else {"error": worker.cause_of_death()}
            yield Event(busy[worker], **message)
            if "step" not in message:
                del busy[worker]
                if waiting:
                    assign(worker if line else None)
    finally:
        for worker in started:
            worker.stop()


class _Worker:
    def __init__(self, events: "SimpleQueue[tuple[_Worker, str]]") -> None:
        self._process = subprocess.Popen(
            # -P keeps a user's own `random.py` in the working directory from being imported.
            [sys.executable, "-P", "-m", "lengthgen.experiments.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": _import_path()},
            # Ctrl-C goes to the parent alone, which then stops its workers.
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._forward, args=(events,), daemon=True)
        self._reader.start()

    def _forward(self, events: "SimpleQueue[tuple[_Worker, str]]") -> None:
        assert self._process.stdout is not None
        with self._process.stdout as lines:
            for line in lines:
                events.put((self, line))
        events.put((self, ""))

    def send(self, directory: Path) -> None:
        assert self._process.stdin is not None
        with suppress(BrokenPipeError):  # its death reaches us as the end of its output
            self._process.stdin.write(json.dumps(str(directory)) + "\n")
            self._process.stdin.flush()

    def cause_of_death(self) -> str:
        status = self._process.wait()
        if status < 0:
            return f"its process was killed by signal {-status}, perhaps for lack of memory"
        return f"its process ended with status {status}"

    def stop(self) -> None:
        assert self._process.stdin is not None
        self._process.kill()
        self._process.wait()
        self._reader.join()
        with suppress(BrokenPipeError):
            self._process.stdin.close()


def _import_path() -> str:
    """Lets a worker find this copy of lengthgen, even if the caller found it through `sys.path`."""
    root = str(Path(__file__).parents[2])
    return os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), root]))
