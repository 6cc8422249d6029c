"""The compiler's time and sizes, and what its models cost on long inputs."""

import resource
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import lengthgen
from lengthgen import crasp
from lengthgen.compiler.compiling import compile_crasp
from lengthgen.crasp.interpreter import outputs
from lengthgen.task.catalogue import TASKS
from lengthgen.task.catalogue.copying import induction_program
from lengthgen.task.catalogue.majority import majority_program
from lengthgen.task.catalogue.programs.sort import sort
from lengthgen.task.catalogue.sorting import sort_program

DYCK = Path(__file__).parents[1] / "examples" / "dyck.crasp"
PHASED = "ALPHABET: a b\nOut = #(a & %3=1) + #<(1,2) b > #(b & %2=0)"
SIXTEEN = [str(number) for number in range(16)]


def report(name: str, measured: str, met: bool) -> bool:
    print(f"{name:<52}{measured:<58}{'ok' if met else 'MISSED'}")
    return met


def dyck(out: str) -> bool:
    times = []
    for _ in range(10):  # the first also imports torch, and the median leaves it out
        start = time.perf_counter()
        model = lengthgen.compile(DYCK, out=out)
        times.append(time.perf_counter() - start)
    seconds = statistics.median(times)
    measured = f"{seconds * 1000:.0f} ms, {model.parameters:,} parameters"
    met = seconds < 0.1 and model.parameters < 5_000
    return report("Dyck-1, from its file to a directory", measured, met)


def sorting(out: str) -> bool:
    model = lengthgen.compile(sort, values=(-3, 127), max_length=100, out=out)
    rng = np.random.default_rng(0)
    words = [rng.permutation(128)[:49].tolist() for _ in range(20)]
    results = lengthgen.run(out, [[-1, *word, -3] for word in words], generate=50)
    right = [each.generated for each in results] == [(*sorted(word), -2) for word in words]
    measured = f"{model.parameters:,} parameters, {'exact' if right else 'WRONG'}"
    return report("Sort, 128 values, length 100", measured, right and model.parameters < 2_000_000)


def programs_of_catalogue() -> list[crasp.Program]:
    names = (
        "binary_majority",
        "binary_majority_interleave",
        "boolean_and",
        "mode",
        *(name for name, formats in TASKS.built_in.items() if "recognition" in formats),
    )
    formats = {"plain", "recognition", "state", "next"}
    texts = {
        lengthgen.predict(f"{name}:{format}", pe=pe).program
        for name in names
        for format in formats.intersection(TASKS.get(name))
        for pe in ("none", "learned")
    }
    return [
        *map(crasp.parse, filter(None, texts)),
        majority_program(SIXTEEN),
        sort_program(SIXTEEN),
        *(induction_program(SIXTEEN, SIXTEEN, stride) for stride in (1, 2, 3)),
    ]


def checked_seconds(program: crasp.Program, length: int, dtype: str | None) -> float:
    """The time of a forward pass that matches the interpreter at every position."""
    compiled = compile_crasp(program, length, dtype=dtype)
    word = np.random.default_rng(0).integers(len(program.alphabet), size=(1, length))
    start = time.perf_counter()
    found = compiled.answers(word)
    seconds = time.perf_counter() - start
    if compiled.config.dtype != (dtype or "float32") or (found != outputs(program, word)).any():
        raise SystemExit(f"not exact at length {length:,} in {dtype or 'float32'}:\n{program}")
    return seconds


def at_ten_thousand() -> bool:
    programs = programs_of_catalogue()
    slowest = max(checked_seconds(program, 10_000, None) for program in programs)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    measured = f"all exact, slowest {slowest:.2f} s, peak of process {peak:.2f} GB"
    return report(f"{len(programs)} catalogue programs at 10,000, float32", measured, peak < 2)


def at_a_million() -> None:
    """Page faults make these times uneven, so a test checks linearity by counting the work."""
    programs = {
        "Dyck-1": crasp.load(DYCK),
        **{
            name: crasp.parse(lengthgen.predict(name, pe="learned").program)
            for name in ("anbncn", "d_4", "binary_majority_interleave")
        },
    }
    for name, program in programs.items():
        half, whole, double = (
            min(checked_seconds(program, length, "float64") for _ in range(2))
            for length in (500_000, 1_000_000, 2_000_000)
        )
        measured = f"exact, {whole:.2f} s; {half:.2f} s at half and {double:.2f} s at twice that"
        print(f"{name + ' at 1,000,000, float64':<52}{measured}")


def flat_regularizer(out: str) -> bool:
    totals = []
    for context in (32, 64, 128, 256, 512):
        program = crasp.parse(PHASED)
        lengthgen.compile(program, architecture="invariant", max_length=context - 1, out=out)
        totals.append(lengthgen.inspect(out).regularizer.total)
    measured = " ".join(f"{total:,.2f}" for total in totals)
    met = max(totals) < 1.001 * min(totals)
    return report("R(T) of the full translation, N = 32 to 512", measured, met)


def main() -> int:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # so that the peak is its own
        met = [fresh.submit(at_ten_thousand).result()]
    with tempfile.TemporaryDirectory() as out:
        met += [dyck(out), sorting(out), flat_regularizer(out)]
    at_a_million()
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
