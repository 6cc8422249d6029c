"""The fused backend beside autograd, in CPU seconds on one thread, and their peak memory.

Both train on the same batches of 32, with Muon, and sampling counts towards each.
"""

import resource
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
import torch
from arithmetic import Step, matrix_rate, operations, seconds

from lengthgen.model.fused.kernel import Kernel
from lengthgen.model.fused.library import runnable_variants, unavailable
from lengthgen.model.packing import Group
from lengthgen.task.resolve import resolve
from lengthgen.training.backends.autograd import batch_loss
from lengthgen.training.backends.fused import FusedBackend
from lengthgen.training.data import TrainingData
from lengthgen.training.optimizer import Optimizer
from lengthgen.training.settings import plan_run
from lengthgen.training.setup import new_model

REGEX = "(ab|c)*"
ROUNDS, CHUNK_STEPS = 5, 200
"""So many steps are drawn at once."""


class Case(NamedTuple):
    name: str
    shape: tuple[int, int, int]
    pe: str
    longest: int
    target: float | None

    def __str__(self) -> str:
        return f"{self.name} {self.shape}, {self.pe}"

    def plan(self, stretch: int = 1):
        task = resolve(None, regex=REGEX) if self.name == REGEX else resolve(self.name)
        options = {
            "train_length": stretch * self.longest,
            "model": dict(zip(("layers", "heads", "width"), self.shape, strict=True)),
            "steps": 100_000,
            "training": {"batch_size": 32, "curriculum": 0, "muon_rate": 0.005},
        }
        return task, plan_run(task, self.pe, 0, options)


CASES = (
    Case("binary_majority", (1, 1, 16), "learned", 50, 15),
    Case(REGEX, (2, 2, 32), "none", 20, 8),
    Case(REGEX, (4, 2, 32), "none", 20, None),
    Case("copy_unique", (2, 1, 64), "learned", 50, 2.5),
)


def stepper(backend: str, task, settings, batches: Iterator) -> Step:
    model, numbered = new_model(task, settings), enumerate(batches)
    fused, optimizer = FusedBackend(model, settings.training), Optimizer(model, settings.training)

    def step() -> None:
        number, groups = next(numbered)
        if backend == "fused":
            fused.step(groups, number)
        else:
            batch_loss(model, groups).backward()
            optimizer.step(number)

    return step


def compare_steps(case: Case, peak: float) -> bool:
    task, settings = case.plan()
    data, count = TrainingData(task, settings), CHUNK_STEPS // (2 if case.shape[2] < 64 else 10)
    batches = list(data.steps(0, (ROUNDS + 1) * count))
    sample = data.steps(0, settings.training.steps).__next__
    fused, autograd = (stepper(each, task, settings, batches) for each in ("fused", "autograd"))
    # In turns, so that a machine whose speed drifts treats them alike. The first round warms up.
    rounds = [
        (seconds(sample, CHUNK_STEPS), seconds(fused, count), seconds(autograd, count))
        for _ in range(ROUNDS + 1)
    ]
    sampling, ours, theirs = np.mean(rounds[1:], axis=0)
    ratio = (theirs + sampling) / (ours + sampling)
    work = operations(stepper("autograd", task, settings, batches[count:]), count)
    share = work / ours / peak
    met = ratio >= (case.target or 0)
    verdict = f", target {case.target}x  {'ok' if met else 'MISSED'}" if case.target else ""
    print(
        f"{case!s:<38}{sampling * 1e3:8.2f}{ours * 1e3:8.2f}{theirs * 1e3:10.2f}{share:8.0%}"
        f"{ratio:7.1f}x{verdict}"
    )
    return met


def compare_scoring(case: Case, stretch: int) -> None:
    task, settings = case.plan()
    model, length = new_model(task, settings).eval(), stretch * case.longest
    tokens = task.batch(length, 256, np.random.default_rng(0), range(length, length + 1)).tokens
    columns = np.array([tokens.shape[1] - 1])

    def fastest(score: Callable[[], object]) -> float:
        return min(seconds(score, 1) for _ in range(3))

    ours = fastest(lambda: Kernel(model).logits(tokens, columns))
    with torch.inference_mode():
        theirs = fastest(lambda: model.packed_logits(model.pack([Group(tokens, columns)])))
    print(
        f"{case!s:<38}length {length:<5}{ours * 1e3:8.1f} ms against {theirs * 1e3:6.1f} ms"
        f"{theirs / ours:6.1f}x"
    )


def megabytes_of_training(case: Case, backend: str) -> float:
    """How far 20 steps at ten times the length raise the peak of a new process."""
    torch.set_num_threads(1)
    task, settings = case.plan(stretch=10)
    few = settings.training.model_copy(update={"steps": 20})
    batches = list(TrainingData(task, settings.model_copy(update={"training": few})).steps(0, 20))
    step = stepper(backend, task, settings, batches)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    seconds(step, len(batches))
    growth = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return growth / (2**20 if sys.platform == "darwin" else 2**10)


def compare_memory(case: Case) -> bool:
    # A process that is spawned would start with its parent's peak.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
        ours, theirs = pool.map(megabytes_of_training, (case, case), ("fused", "autograd"))
    verdict = "ok" if ours < theirs else "MISSED"
    print(f"{case!s:<38}{ours:8.1f} MB against {theirs:6.1f} MB  {verdict}")
    return ours < theirs


def main() -> int:
    if reason := unavailable():
        sys.exit(reason)
    torch.set_num_threads(1)
    peak = matrix_rate()
    print(f"{runnable_variants()[-1].name}; torch's matrix products reach {peak / 1e9:.0f} GFLOP/s")
    print("`Rate` is autograd's count of operations over the fused time, as a share of that.")
    print(f"\n{'A step, in ms':<38}sampling   fused  autograd    rate   ratio")
    met = [compare_steps(case, peak) for case in CASES]
    print("\nScoring 256 words")
    for stretch in (3, 10):
        compare_scoring(CASES[2], stretch)
    print("\nMemory of training at ten times the length")
    met += [compare_memory(case) for case in (CASES[0], CASES[2])]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
