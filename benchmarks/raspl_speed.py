"""The RASP-L engine beside the quadratic definition, which is how `np_rasp` works."""

import resource
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

import lengthgen
from lengthgen import raspl
from lengthgen.task.catalogue.programs.sort import sort as packed_sort

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import slow_raspl


def sort(language: ModuleType) -> Callable[[Any], Any]:
    return lambda x: language.kqv(x, x, x, raspl.gt, raspl.EOS, "min")


def induction(language: ModuleType) -> Callable[[Any], Any]:
    def program(x: Any) -> Any:
        i = language.indices(x)
        before = language.kqv(i + 1, i, x, raspl.equals, -1)
        return language.kqv(before, x, x, raspl.equals, 0, "max")

    return program


def timed(call: Callable[[], Any], repeats: int) -> tuple[float, list[int]]:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return statistics.median(times), list(result)


def compare(
    name: str, target: int, ours: Callable[[], Any], slow: Callable[[], Any], repeats: int
) -> bool:
    """The two take turns, so that a machine whose speed drifts treats them alike."""
    rounds = [(timed(slow, 1), timed(ours, 9)) for _ in range(repeats)]
    if any(theirs[1] != mine[1] for theirs, mine in rounds):
        raise SystemExit(f"{name}: the two results differ")
    slow_time, fast_time = (
        statistics.median(t for t, _ in each) for each in zip(*rounds, strict=True)
    )
    ratio = slow_time / fast_time
    times = f"{fast_time * 1000:8.2f} ms against {slow_time * 1000:9,.1f} ms"
    print(f"{name:<42}{times}  {ratio:7,.0f}x, target {target:,}x   {verdict(ratio >= target)}")
    return ratio >= target


def verdict(met: bool) -> str:
    return "ok" if met else "MISSED"


def main() -> int:
    rng = np.random.default_rng(0)
    x = rng.permutation(1_000)
    prompt = [*rng.permutation(499).tolist(), raspl.SEP]
    met = [
        compare(
            f"{each.__name__}, one pass at length 1,000",
            100,
            lambda f=each: f(raspl)(x),
            lambda f=each: f(slow_raspl)(x),
            5,
        )
        for each in (sort, induction)
    ]
    met.append(
        compare(
            "generating a sort of total length 1,000",
            1_000,
            lambda: lengthgen.run(sort(raspl), [prompt], generate=500)[0].generated,
            lambda: slow_raspl.generate(sort(slow_raspl), prompt, 500),
            1,
        )
    )
    long = [raspl.BOS, *rng.permutation(99_999).tolist()]
    seconds, _ = timed(lambda: lengthgen.run(packed_sort, [long])[0].output, 1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )
    met.append(peak < 1_000)
    print(
        f"{'the catalogue sort at length 100,000':<42}{seconds * 1000:8.0f} ms, "
        f"process peak {peak:.0f} MB, target 1,000 MB   {verdict(met[-1])}"
    )
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
