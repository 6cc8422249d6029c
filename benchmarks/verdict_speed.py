"""Verdicts on tasks that are plain Python functions: is each right, and within ten seconds?"""

import runpy
import time
from pathlib import Path

import lengthgen

SECONDS = 10
TASKS = runpy.run_path(str(Path(__file__).parents[1] / "tests/support/functions.py"))["TASKS"]


def main() -> int:
    missed = 0
    for name, (task, *expected) in TASKS.items():
        cells = []
        for pe, right in zip(("none", "learned"), expected, strict=True):
            start = time.monotonic()
            prediction = lengthgen.predict(task, pe=pe).prediction
            seconds = time.monotonic() - start
            is_missed = prediction != right or seconds > SECONDS
            cells.append(f"{prediction:12}{seconds:4.1f} s {'MISSED' if is_missed else '':7}")
            missed += is_missed
        print(f"{name:26}", *cells)
    return int(missed > 0)


if __name__ == "__main__":
    raise SystemExit(main())
