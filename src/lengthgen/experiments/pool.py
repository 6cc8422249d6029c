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
from typing import Any, NamedTuple, TypeAlias

from lengthgen.core.errors import warn
from lengthgen.core.hardware import PATH_VARIABLE, WORKER_VARIABLE, usable_cores
from lengthgen.core.memory import spare_memory
from lengthgen.results.progress import StepReport
from lengthgen.results.settings import RunSettings

_BYTES_OF_A_PROCESS = 400_000_000
"""Python with torch loaded, and room to score a small model."""
_SIGKILL = 9

_Messages: TypeAlias = "SimpleQueue[tuple[_Worker, dict[str, Any] | None]]"


class Event(NamedTuple):
    """News of a run: a step reached, or its end, with an error if it failed."""

    directory: Path
    report: StepReport | None = None
    error: str | None = None


def default_workers(runs: Sequence[RunSettings]) -> int:
    """As many as the cores and the memory allow."""
    by_cores = usable_cores() // max(run.threads for run in runs)
    by_memory = spare_memory() // max(map(_bytes_needed, runs))
    return max(1, min(by_cores, by_memory))


def _bytes_needed(run: RunSettings) -> int:
    """A rough figure, since `train_all` recovers from one that is too low."""
    layers, width = run.model.layers, run.model.width
    weights_and_optimizer = 5 * 12 * layers * width**2
    activations = 20 * layers * width * run.training.batch_size * 2 * run.train_length
    return _BYTES_OF_A_PROCESS + 4 * (weights_and_optimizer + activations)


def train_all(
    directories: Sequence[Path], workers: int, *, searches: bool = False
) -> Generator[Event, None, None]:
    """Train the prepared runs, and if it `searches`, look for errors. A failure stops no other.

    A run that finds no memory beside the others, on a GPU or off it, is resumed with fewer workers.
    """
    waiting = deque(directories)
    workers = min(workers, len(waiting))
    messages: _Messages = SimpleQueue()
    busy: dict[_Worker, Path] = {}
    warned = set()

    def assign(worker: _Worker) -> None:
        busy[worker] = waiting.popleft()
        worker.send(busy[worker], searches)

    try:
        while waiting or busy:
            while waiting and len(busy) < workers:
                assign(_Worker(min(set(range(workers)) - {each.number for each in busy}), messages))
            worker, message = messages.get()
            if worker not in busy:
                continue
            if message is None:
                message = worker.last_words()
            if "warning" in message:
                if message["warning"] not in warned:
                    warned.add(message["warning"])
                    warn(message["warning"])
                continue
            if "step" in message:
                yield Event(busy[worker], StepReport(**message))
                continue
            out_of_memory = message.get("out_of_memory", False)
            if out_of_memory and workers > 1:
                waiting.append(busy[worker])
                workers = max(1, min(workers, len(busy)) - 1)
            else:
                yield Event(busy[worker], error=message.get("error"))
            del busy[worker]
            if waiting and len(busy) < workers and worker.is_alive and not out_of_memory:
                assign(worker)
            else:
                worker.stop()
    finally:
        for worker in busy:
            worker.stop()


class _Worker:
    def __init__(self, number: int, messages: _Messages) -> None:
        self.number = number
        own = {"OPENBLAS_NUM_THREADS": "1", WORKER_VARIABLE: str(number), **import_paths()}
        self._process = subprocess.Popen(
            # -P keeps a user's own `random.py` in the working directory from being imported.
            [sys.executable, "-P", "-m", "lengthgen.experiments.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | own,
            # Ctrl-C goes to the parent alone, which then stops its workers.
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._forward, args=(messages,), daemon=True)
        self._reader.start()

    def _forward(self, messages: _Messages) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as lines:
            for line in lines:
                with suppress(ValueError):  # printed while Python started, or cut off by a kill
                    messages.put((self, json.loads(line)))
        messages.put((self, None))

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send(self, directory: Path, searches: bool) -> None:
        assert self._process.stdin is not None
        with suppress(BrokenPipeError):  # its death reaches us as the end of its output
            self._process.stdin.write(json.dumps([str(directory), searches]) + "\n")
            self._process.stdin.flush()

    def last_words(self) -> dict[str, Any]:
        """The message that it would have sent about its death."""
        status = self._process.wait()
        if status == -_SIGKILL:
            cause = f"its process was killed by signal {_SIGKILL}, perhaps for lack of memory"
            return {"error": cause, "out_of_memory": True}
        if status < 0:
            return {"error": f"its process was killed by signal {-status}"}
        return {"error": f"its process ended with status {status}"}

    def stop(self) -> None:
        assert self._process.stdin is not None
        self._process.kill()
        self._process.wait()
        self._reader.join()
        with suppress(BrokenPipeError):
            self._process.stdin.close()


def import_paths() -> dict[str, str]:
    """Lets another process find what the caller found through `sys.path`, lengthgen included."""
    root = str(Path(__file__).parents[2])
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), root])),
        PATH_VARIABLE: os.pathsep.join(str(Path(each).absolute()) for each in sys.path),
    }
