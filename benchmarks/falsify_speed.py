"""How many queries `falsify` and random sampling need to find an error that a test missed.

Each model is searched up to a length to which 10,000 random inputs show no error, while they do
show one up to the next. Bisection finds it. An argument names a directory that keeps the models.
"""

import platform
import statistics
import sys
import tempfile
import time
from pathlib import Path

import lengthgen

TASKS = {
    "binary_majority": {"task": "binary_majority"},
    "majority": {"task": "majority"},
    "dyck_1": {"task": "dyck_1"},
    "abc": {"regex": "(ab|c)*"},
    "l_3": {"task": "l_3"},
    "tomita_7": {"task": "tomita_7"},
    "binary_majority_rope": {"task": "binary_majority", "pe": "rope"},
    "mode": {"task": "mode", "pe": "none"},
    "d_3": {"task": "d_3:recognition"},
    "tomita_7_recognition": {"task": "tomita_7:recognition"},
    "d_2": {"task": "d_2:recognition"},
    "anbncn": {"task": "anbncn"},
}
TRAINING = {"train_length": 20, "test_length": 100, "steps": 1_000, "examples": 300}
TEST_INPUTS, RANDOM_INPUTS, LONGEST_INPUTS = 10_000, 150_000, 30_000
SHORTEST = 4
SEEDS = range(5)
BUDGETS = (3_000, 20_000)
"""A search goes on for a shorter error, so a small one comes first. Both count if it fails."""
COMPILED = ("binary_majority", "dyck_1", "tomita_7")
COMPILED_QUERIES = 20_000


def errors_among(model: str, lengths: tuple[int, int], inputs: int) -> int:
    (score,) = lengthgen.eval(model, lengths=[lengths], examples=inputs)
    return round(inputs * (1 - score.exact_match))


def passed_length(model: str) -> int:
    passed, failed = SHORTEST - 1, TRAINING["test_length"] + 1
    while failed - passed > 1:
        length = (passed + failed) // 2
        if errors_among(model, (1, length), TEST_INPUTS):
            failed = length
        else:
            passed = length
    return passed


def first_error(model: str, length: int, seed: int) -> tuple[int, float, int] | None:
    """The queries until it, the CPU seconds of the searches, and the least length found."""
    spent, start = 0, time.process_time()
    for queries in BUDGETS:
        result = lengthgen.falsify(model, max_length=length, queries=queries, seed=seed)
        if found := result.counterexample:
            return spent + result.first_error_after, time.process_time() - start, found.length
        spent += result.queries
        if result.right_up_to == length:
            break
    return None


def sampling(model: str, lengths: tuple[int, int], inputs: int, queries: float | None) -> str:
    errors = errors_among(model, lengths, inputs)
    # With no error in n draws, the rate is below 3/n with 95% confidence.
    needed, bound = inputs / (errors or 3), "" if errors else "over "
    ratio = f", {bound}{needed / queries:,.0f} times as many" if queries else ""
    return f"{errors} errors in {inputs:,}, so {bound}{needed:,.0f} queries for one{ratio}"


def compare(name: str, model: str) -> bool:
    if (length := passed_length(model)) < SHORTEST:
        print(f"{name}: random inputs show an error by length {SHORTEST}")
        return False
    print(f"{name}: no error on {TEST_INPUTS:,} random inputs up to length {length}")
    if not (first := first_error(model, length, SEEDS[0])):
        print(f"  falsify: none either, in up to {sum(BUDGETS):,} queries", flush=True)
        return False
    found = [first, *(each for seed in SEEDS[1:] if (each := first_error(model, length, seed)))]
    print(f"  falsify: an error with {len(found)} of {len(SEEDS)} seeds", end="")
    queries, seconds, lengths = zip(*found, strict=True)
    typical = statistics.median(queries) if len(found) == len(SEEDS) else None
    print(f", after {sorted(queries)} queries; lengths {sorted(lengths)}; {max(seconds):.1f} s")
    print(
        f"  random, lengths 1 to {length}: {sampling(model, (1, length), RANDOM_INPUTS, typical)}"
    )
    longest = sampling(model, (length - 1, length), LONGEST_INPUTS, typical)
    print(f"  random, lengths {length - 1} and {length}: {longest}", flush=True)
    return typical is not None and max(seconds) < 60


def main(directory: Path) -> int:
    print(f"{platform.platform()}, Python {platform.python_version()}; CPU time on one thread")
    found_out = sum(
        compare(name, lengthgen.train(**task, **TRAINING, out=directory / name).directory)
        for name, task in TASKS.items()
    )
    wrong = 0
    for name in COMPILED:
        compiled = lengthgen.compile(name, out=directory / f"{name}_compiled")
        result = lengthgen.falsify(compiled.directory, queries=COMPILED_QUERIES)
        wrong += result.counterexample is not None
        print(f"{name}, compiled: {result.summary}", flush=True)
    return 0 if found_out >= 3 and not wrong else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch)))
