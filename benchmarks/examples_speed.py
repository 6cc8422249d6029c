"""Loading a million examples in each layout: is the time linear, and the memory under 2 GB?

python benchmarks/examples_speed.py [ROWS] [NAME ...]
"""

import gzip
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from pathlib import Path

import numpy as np

LONGEST = 60
MOST_BYTES = 2e9
SMALLER = 10
MOST_GROWTH = 1.5
"""Of the time for one example, between the two sizes. Quadratic time would make it 10."""

Words = Callable[[], Iterator[list[str]]]


def words(count: int, tokens: list[str]) -> Iterator[list[str]]:
    rng = np.random.default_rng(0)
    pool = rng.choice(tokens, 1_000_000).tolist()
    starts = rng.integers(len(pool) - LONGEST, size=count).tolist()
    for start, length in zip(starts, rng.integers(LONGEST, size=count).tolist(), strict=True):
        yield pool[start : start + length + 1]


def save(path: Path, lines: Iterable[str], header: str = "") -> None:
    with gzip.open(path, "wt", 1) if path.suffix == ".gz" else path.open("w") as file:
        file.write(header)
        file.writelines(f"{line}\n" for line in lines)


def reversals(given: Words) -> Iterator[tuple[str, str]]:
    return ((" ".join(word), " ".join(word[::-1])) for word in given())


def records(given: Words) -> Iterator[str]:
    return (json.dumps({"prompt": word, "answer": word[::-1]}) for word in given())


def write_csv(path: Path, given: Words) -> None:
    save(path, map(",".join, reversals(given)), "prompt,answer\n")


def write_split(path: Path, given: Words) -> None:
    rows = (f"{p}\t{a}\t{'train' if len(p) < LONGEST else 'test'}" for p, a in reversals(given))
    save(path, rows, "prompt\tanswer\tsplit\n")


def write_json(path: Path, given: Words) -> None:
    with path.open("w") as file:
        file.writelines(f"{',' if n else '['}{each}\n" for n, each in enumerate(records(given)))
        file.write("]")


def write_tags(path: Path, given: Words) -> None:
    save(path, map("".join, given()))
    save(path.with_suffix(".tgt"), ("".join(accumulate(word, max)).upper() for word in given()))


def write_flare(path: Path, given: Words) -> None:
    save(path, map(" ".join, given()))
    save(path.with_name("labels.txt"), (str(int(word[0] < word[-1])) for word in given()))


def write_parquet(path: Path, given: Words) -> None:
    import pyarrow as arrow
    from pyarrow import parquet

    prompts, answers = zip(*reversals(given), strict=True)
    parquet.write_table(arrow.table({"prompt": prompts, "answer": answers}), path)


def write_xlsx(path: Path, given: Words) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [("prompt", "answer"), *reversals(given)]:
        sheet.append(row)
    book.save(path)


def lines(line: Callable[[list[str]], str]) -> Callable[[Path, Words], None]:
    return lambda path, given: save(path, map(line, given()))


WRITERS: dict[str, Callable[[Path, Words], None]] = {
    "labelled.txt": lines(lambda word: f"{'+' if word[0] < word[-1] else '-'},{''.join(word)}"),
    "label_last.txt": lines(lambda word: f"{''.join(word)}\t{word[0] < word[-1]}"),
    "pairs.csv": write_csv,
    "pairs.csv.gz": write_csv,
    "split.tsv": write_split,
    "no_header.tsv": lambda path, given: save(path, map("\t".join, reversals(given))),
    "in_out.txt": lines(lambda word: f"IN: {' '.join(word)} OUT: {' '.join(word[::-1])}"),
    "equations.txt": lines(lambda word: f"{''.join(word)}={''.join(word[::-1])}"),
    "tags.src": write_tags,
    "main.tok": write_flare,
    "lists.jsonl": lambda path, given: save(path, records(given)),
    "lists.json": write_json,
    "pairs.parquet": write_parquet,
    "pairs.xlsx": write_xlsx,
}


def write(path: Path, count: int) -> None:
    """Prompts of 1 to 60 tokens: words in JSON's lists, and letters elsewhere."""
    tokens = [f"w{n}" for n in range(26)] if path.stem == "lists" else [*"abcdefgh"]
    WRITERS[path.name](path, lambda: words(count, tokens))


def load(path: Path) -> None:
    from lengthgen.task.resolve import resolve

    start = time.process_time()
    task = resolve(path, format="tagging" if path.stem == "tags" else None)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    unit = 1 if sys.platform == "darwin" else 1_024
    print(time.process_time() - start, peak * unit, len(task.data) + task.data.repeats)


def measure(path: Path, count: int) -> tuple[float, float]:
    """Each step has a process of its own, since a child inherits its parent's peak memory."""
    subprocess.check_call([sys.executable, __file__, "write", path, str(count)])
    printed = subprocess.check_output([sys.executable, __file__, "load", path], text=True)
    seconds, peak, rows = map(float, printed.split())
    if rows != count:
        raise SystemExit(f"{path.name}: {rows:,.0f} of {count:,} rows were read")
    size = path.stat().st_size / 1e6
    print(f"{path.name:<15}{count:>10,} rows {size:4.0f} MB {seconds:6.1f} s {peak / 1e9:5.2f} GB")
    return seconds / count, peak


def main(rows: str = "1000000", *names: str) -> int:
    met, counts = True, (int(rows) // SMALLER, int(rows))
    for name in names or WRITERS:
        with tempfile.TemporaryDirectory() as folder:
            (few, _), (many, peak) = (measure(Path(folder, name), count) for count in counts)
        fine = many / few <= MOST_GROWTH and peak < MOST_BYTES
        print(f"  CPU time for one row grows {many / few:.2f} times: {'met' if fine else 'MISSED'}")
        met &= fine
    return 0 if met else 1


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", file, count]:
            write(Path(file), int(count))
        case ["load", file]:
            load(Path(file))
        case arguments:
            sys.exit(main(*arguments))
