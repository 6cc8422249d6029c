"""Loading a file of a million examples: is the time linear, and the memory under 2 GB?"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

COUNTS = (250_000, 1_000_000)
LONGEST = 60
MOST_BYTES = 2e9
MOST_GROWTH = 1.5
"""Of the time for one example, between the two sizes. Quadratic time would make it 4."""


def write(path: Path, count: int) -> None:
    """Reversing 1 to 60 tokens: words in JSON's lists, and letters elsewhere."""
    rng = np.random.default_rng(0)
    tokens = np.array([f"w{n}" for n in range(26)] if path.suffix == ".jsonl" else [*"abcdefgh"])
    pool = rng.choice(tokens, 1_000_000).tolist()
    starts, lengths = (
        rng.integers(len(pool) - LONGEST, size=count),
        rng.integers(LONGEST, size=count),
    )
    with path.open("w") as file:
        file.write("prompt,answer\n" * (path.suffix == ".csv"))
        for start, length in zip(starts.tolist(), lengths.tolist(), strict=True):
            word = pool[start : start + length + 1]
            if path.suffix == ".jsonl":
                file.write(json.dumps({"prompt": word, "answer": word[::-1]}) + "\n")
            elif path.suffix == ".csv":
                file.write(f"{' '.join(word)},{' '.join(word[::-1])}\n")
            else:
                file.write(f"{'+' if word[0] < word[-1] else '-'},{''.join(word)}\n")


def load(path: str) -> None:
    """In a process of its own, so that the peak is that of one file."""
    from lengthgen.task.resolve import resolve

    start = time.process_time()
    task = resolve(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    unit = 1 if sys.platform == "darwin" else 1_024
    print(time.process_time() - start, peak * unit, len(task.data) + task.data.repeats)


def measure(path: Path, count: int) -> tuple[float, float]:
    write(path, count)
    printed = subprocess.check_output([sys.executable, __file__, path], text=True)
    seconds, peak, rows = map(float, printed.split())
    if rows != count:
        raise SystemExit(f"{path.name}: {rows:,.0f} of {count:,} rows were read")
    size = path.stat().st_size / 1e6
    print(
        f"{path.name:<14}{count:>10,} rows {size:5.0f} MB {seconds:6.1f} CPU s {peak / 1e9:5.2f} GB"
    )
    return seconds / count, peak


def main() -> int:
    met = True
    for name in ("labelled.txt", "pairs.csv", "lists.jsonl"):
        with tempfile.TemporaryDirectory() as folder:
            (few, _), (many, peak) = (measure(Path(folder, name), count) for count in COUNTS)
        fine = many / few <= MOST_GROWTH and peak < MOST_BYTES
        print(f"  time for one row grows {many / few:.2f} times: {'met' if fine else 'MISSED'}")
        met &= fine
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(load(sys.argv[1]) if sys.argv[1:] else main())
