"""Times the paths that users wait on, each beside its target. Run it on an idle machine."""

import csv
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import combinations, islice, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

import lengthgen
from lengthgen.crasp import parse
from lengthgen.crasp.interpreter import accepts

DYCK = "ALPHABET: l r\nDip = #l < #r\nOut = #Dip = 0 & #l = #r\n"


class Case(NamedTuple):
    name: str
    target_seconds: float
    call: Callable[[], object]
    repeats: int = 5


def command(*arguments: str) -> Callable[[], object]:
    """A whole process, start-up included."""
    line = [sys.executable, "-m", "lengthgen", *arguments]
    return lambda: subprocess.run(line, check=True, stdout=subprocess.DEVNULL)


def regexes() -> list[str]:
    """The `regex` column of a CSV file named on the command line, or 400 starred unions."""
    if len(sys.argv) > 1:
        return [row["regex"] for row in csv.DictReader(Path(sys.argv[1]).read_text().splitlines())]
    words = ["".join(word) for size in (1, 2, 3) for word in product("abc", repeat=size)]
    return [f"({x}|{y})*" for x, y in islice(combinations(words, 2), 400)]


def cases(scratch: Path) -> Iterator[Case]:
    program = parse(DYCK)
    tokens = np.random.default_rng(0).integers(2, size=(1, 1_000_000))
    yield Case("Dyck-1 on 1,000,000 tokens, interpreter", 0.03, lambda: accepts(program, tokens))
    deep = "(a" * 50 + "b)*" * 50
    yield Case(
        "Dyck of depth 50, regex to checked program", 0.1, lambda: lengthgen.predict(regex=deep)
    )
    yield Case("lengthgen --help", 0.5, command("--help"))
    yield Case("lengthgen predict, one regex", 1, command("predict", "--regex", "(ab|c)*"))
    fruitless = command("predict", "--regex", "[012]*02*", "--pe", "learned")
    yield Case("the same, searching positions in vain", 1, fruitless)
    listed = scratch / "regexes.txt"
    listed.write_text("\n".join(patterns := regexes()))
    many = command("predict", "--regex-file", str(listed), "--json")
    yield Case(f"lengthgen predict, {len(patterns)} regexes", 5, many, repeats=3)


def median_seconds(case: Case) -> float:
    case.call()
    times = []
    for _ in range(case.repeats):
        start = time.perf_counter()
        case.call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> int:
    print(f"{platform.platform()}, Python {platform.python_version()}; medians after a warm-up")
    missed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases(Path(scratch)):
            seconds = median_seconds(case)
            missed += seconds > case.target_seconds
            status = "ok" if seconds <= case.target_seconds else "MISSED"
            target = f"target {case.target_seconds * 1000:>6,.0f} ms"
            print(f"{case.name:<50}{seconds * 1000:>9,.1f} ms   {target}   {status}")
    return 1 if missed else 0


if __name__ == "__main__":
    raise SystemExit(main())
