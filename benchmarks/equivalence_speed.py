"""Times `equiv` on pairs with known answers, each beside its target. Run it on an idle machine.

Each case runs as a command of its own, so the times include starting Python and loading z3.
"""

import json
import platform
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lengthgen.constructions import diophantine

DYCK = "#(#a < #b) = 0 & #a = #b"
ABC = "#(a & #b + #c = 0) = #a & #(b & #c = 0) = #b & #a = #b & #b = #c"
AB_PLUS = "#(#a < #b | #a > #b + 1) = 0 & #a = #b & #true > 0"

EQUAL = {
    "Dyck-1, by halves": ("a b", DYCK, "#(#a >= #b) = #true & 2 * #a = #true"),
    "Dyck-1, by returns": ("a b", DYCK, "#(#a = #b) = #(b & #a = #b) & #a = #b"),
    "a^n b^n c^n, by order": (
        "a b c",
        ABC,
        "#(a & #b + #c > 0 | b & #c > 0) = 0 & #a = #b & #b = #c",
    ),
    "a^n b^n c^n, by balance": (
        "a b c",
        ABC,
        "#(a & #b + #c > 0 | b & #b > #a | c & #a != #b) = 0 & #a = #c",
    ),
    "majority, by halves": ("a b", "#a > #b", "2 * #a > #true"),
    "majority, by leads": ("a b", "#a > #b", "#(a & #a > #b) > #(b & #a >= #b)"),
    "(ab)+, by balance": ("a b", AB_PLUS, "#(a & #a = #b + 1 | b & #a = #b) = #true & b"),
    "(ab)+, by look-back": ("a b", AB_PLUS, "#(a & #<(1) a = 1 | b & #<(1) a = 0) = 0 & b"),
}
UNEQUAL = {
    "1000 or 1001": ("#a >= 1000", "#a >= 1001", 1_000),
    "nested, 500 or 501": ("#(b & #a >= 600) >= 500", "#(b & #a >= 600) >= 501", 1_100),
    "Dyck-1, nesting 500": (DYCK, f"{DYCK} & #(#a - #b > 500) = 0", 1_002),
    "Dyck-1, nesting 1,000,000": (DYCK, f"{DYCK} & #(#a - #b > 1000000) = 0", 2_000_002),
}


class Case(NamedTuple):
    name: str
    programs: list[str]
    options: list[str]
    expected: dict[str, object]
    target_seconds: float


def program(letters: str, body: str) -> str:
    return f"ALPHABET: {letters}\nOut = {body}\n"


def cases() -> Iterator[Case]:
    for name, (letters, *bodies) in EQUAL.items():
        programs = [program(letters, body) for body in bodies]
        yield Case(name, programs, [], {"verdict": "equivalent"}, 2)
    for name, (*bodies, length) in UNEQUAL.items():
        programs = [program("a b", body) for body in bodies]
        yield Case(name, programs, [], {"length": length, "shortest": True}, 2)
    for equations, verdict, timeout in [
        ("XY = 6, X + Y = 5", "different", 10),
        ("X^2 = 2Y^2, X > 0", "unknown", 3),
    ]:
        options = ["--relation", "empty", "--timeout", str(timeout)]
        programs = [str(diophantine(equations).program)]
        yield Case(equations, programs, options, {"verdict": verdict}, timeout + 1)


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(case: Case, scratch: Path) -> tuple[float, float, dict[str, object]]:
    paths = [scratch / f"{number}.crasp" for number in range(len(case.programs))]
    for path, text in zip(paths, case.programs, strict=True):
        path.write_text(text)
    line = [sys.executable, "-m", "lengthgen", "equiv", *paths, *case.options, "--json"]
    start, cpu_start = time.perf_counter(), cpu_seconds()
    printed = subprocess.run(line, check=True, capture_output=True).stdout
    return time.perf_counter() - start, cpu_seconds() - cpu_start, json.loads(printed)


def main() -> int:
    print(f"{platform.platform()}, Python {platform.python_version()}; medians of 3")
    missed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases():
            runs = sorted((run(case, Path(scratch)) for _ in range(3)), key=lambda each: each[0])
            seconds, cpu, result = runs[1]
            is_right = all(
                each[2][key] == case.expected[key] for each in runs for key in case.expected
            )
            status = (
                "WRONG" if not is_right else "MISSED" if seconds > case.target_seconds else "ok"
            )
            missed += status != "ok"
            target = f"target {case.target_seconds:>2} s"
            print(
                f"{case.name:<28}{result['verdict']:<12}{result['method']:<13}"
                f"{seconds:5.2f} s ({cpu:.2f} s of CPU)   {target}   {status}"
            )
    return 1 if missed else 0


if __name__ == "__main__":
    raise SystemExit(main())
