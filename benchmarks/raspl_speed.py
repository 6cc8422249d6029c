"""The RASP-L engine beside the quadratic definition, which is how `np_rasp` works."""

import resource
import statistics
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

import lengthgen
from lengthgen import raspl
from lengthgen.raspl import library
from lengthgen.task.catalogue.programs.sort import sort as packed_sort
from lengthgen.task.resolve import resolve

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import slow_raspl

SHORT_LENGTHS = (10, 12, 15, 20, 30, 50, 70, 100)


def sort(language: ModuleType) -> Callable[[Any], Any]:
    return lambda x: language.kqv(x, x, x, raspl.gt, raspl.EOS, "min")


def induction(language: ModuleType) -> Callable[[Any], Any]:
    def program(x: Any) -> Any:
        i = language.indices(x)
        before = language.kqv(i + 1, i, x, raspl.equals, -1)
        return language.kqv(before, x, x, raspl.equals, 0, "max")

    return program


def recall(language: ModuleType) -> Callable[[Any], Any]:
    def program(x: Any) -> Any:
        seen = language.has_seen(language.shift_right(x, 1), x)
        return language.where(seen, language.induct(x, x, 1), language.maximum(x))

    return program


def opaque(language: ModuleType) -> Callable[[Any], Any]:
    """Its predicate is no comparison, so it has to be called."""
    return lambda x: language.kqv(
        language.tok_map(x, lambda t: t * t), x, x, lambda k, q: (k + q) % 3 == 0
    )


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


def on_the_definition(module: ModuleType, language: dict[str, Any]) -> dict[str, Any]:
    """A module's names, with its functions calling those of `language` instead of ours."""
    names = vars(module) | language
    for name, value in vars(module).items():
        if isinstance(value, FunctionType) and value.__module__ == module.__name__:
            names[name] = FunctionType(value.__code__, names, name, value.__defaults__)
            names[name].__kwdefaults__ = value.__kwdefaults__
    return names


def short_programs() -> Iterator[tuple[str, Callable[[Any], Any], Callable[[Any], Any]]]:
    """Each with its twin, in which only the core operations differ."""
    core = {name: value for name, value in vars(slow_raspl).items() if name in raspl.__all__}
    core["kqv"] = lambda k, q, v, *rest, **options: slow_raspl.kqv(
        k, q, v if np.ndim(v) else slow_raspl.full(k, v), *rest, **options
    )
    names = on_the_definition(library, core)
    language = core | {name: names[name] for name in raspl.__all__ if name in names}
    slow = ModuleType("slow")
    vars(slow).update(language)
    for each in (sort, induction, recall, opaque):
        yield each.__name__, each(raspl), each(slow)
    functions = (resolve(task.name, format=f).raspl_program for task, f in catalogue_formats())
    distinct = {each.__code__: each for each in functions if isinstance(each, FunctionType)}
    for function in distinct.values():
        names = on_the_definition(sys.modules[function.__module__], language)
        twin = FunctionType(
            function.__code__, names, None, function.__defaults__, function.__closure__
        )
        yield f"the catalogue's {function.__name__}", function, twin


def catalogue_formats() -> Iterator[tuple[Any, str]]:
    return ((task, format) for task in lengthgen.tasks() for format in task.formats)


def short_passes() -> bool:
    """CPU time, and the best of several turns, since a pass takes microseconds."""
    met, rng = True, np.random.default_rng(0)
    print(f"{'one pass, times faster at length':<42}" + "".join(f"{n:7}" for n in SHORT_LENGTHS))
    for name, *both in short_programs():
        ratios = []
        for length in SHORT_LENGTHS:
            x = np.append(raspl.BOS, rng.integers(10, size=length - 1))
            if both[0](x).tolist() != both[1](x).tolist():
                raise SystemExit(f"{name}: the two results differ")
            timers = [timeit.Timer(partial(each, x), timer=time.process_time) for each in both]
            turns = [[each.timeit(max(1, 100 // length)) for each in timers] for _ in range(5)]
            ours, theirs = np.min(turns, axis=0)
            ratios.append(theirs / ours)
        met &= min(ratios) >= 1
        row = "".join(f"{ratio:7.1f}" for ratio in ratios)
        print(f"{name:<42}{row}   target 1x   {verdict(min(ratios) >= 1)}")
    return met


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
    met.append(short_passes())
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
