"""Whether `falsify` keeps to its clock, and how many queries it needs beside random sampling.

`clock`: each kind of model gets 2 seconds at three greatest lengths, each in a process of its own.
`queries`: each model is searched up to a length to which 10,000 random inputs show no error, while
they do show one up to the next. Bisection finds it.

    python benchmarks/falsify_speed.py [clock | queries] [a directory that keeps the models]
"""

import multiprocessing
import platform
import resource
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import lengthgen

MODELS = {
    "majority": {"task": "majority"},
    "mode": {"task": "mode", "pe": "none"},
    "binary_majority": {"task": "binary_majority"},
    "binary_majority_rope": {"task": "binary_majority", "pe": "rope"},
    "abc": {"regex": "(ab|c)*"},
    "anbncn": {"task": "anbncn"},
    "dyck_1": {"task": "dyck_1"},
    "d_2": {"task": "d_2:recognition"},
    "d_3": {"task": "d_3:recognition"},
    "l_3": {"task": "l_3"},
    "tomita_7": {"task": "tomita_7"},
    "tomita_7_recognition": {"task": "tomita_7:recognition"},
}
TRAINING = {"train_length": 20, "test_length": 100, "steps": 1_000, "examples": 300}
TEST_INPUTS, RANDOM_INPUTS, LONGEST_INPUTS = 10_000, 100_000, 30_000
SHORTEST = 4
SEEDS = range(5)
BUDGET = {"queries": 10_000, "seconds": 60}
MODELS_TO_FIND_OUT = 3
COMPILED = ("binary_majority", "dyck_1", "tomita_7")

SECONDS, MOST_OVERRUN, MOST_MEGABYTES = 2, 1, 1_000
GREATEST_LENGTHS = (100, 1_000, 10_000)
DYCK = "ALPHABET: l r\nOut = #(#l < #r) = 0 & #l = #r\n"


def slow_copy(word: list[str]) -> list[str]:
    time.sleep(0.3)
    return word


def slow_copies(words: list[list[str]]) -> list[list[str]]:
    time.sleep(0.3 + 1e-4 * sum(map(len, words)))
    return words


def countdown(word: list[str]) -> list[str]:
    """The right trace of `DROP_FIRST`, so that the search goes on to long ones."""
    return [token for start in range(1, len(word)) for token in ("|", *word[start:])][1:]


DROP_FIRST = lengthgen.turing.TuringProgram(
    tokens="ab",
    sample=lambda length, rng: rng.choice(["a", "b"], length + 1),
    step=lambda line: line[1:] or None,
)


def clocked(directory: Path) -> dict[str, tuple[Any, dict[str, Any]]]:
    """Most are right at many lengths, since an early error ends a search."""
    return {
        "compiled, .crasp task": (directory / "dyck", {}),
        "C-RASP program": (directory / "dyck.crasp", {"task": "dyck_1"}),
        "trained": (directory / "trained", {}),
        "trained on traces": (directory / "traces", {"task": DROP_FIRST}),
        "function, traces": (countdown, {"task": DROP_FIRST}),
        "slow function": (slow_copy, {"task": "copy_letters"}),
        "slow function, in batches": (slow_copies, {"task": "copy_letters", "batch_size": 64}),
    }


def timed(directory: Path, name: str, longest: int) -> tuple[float, int, float, str]:
    model, options = clocked(directory)[name]
    lengthgen.falsify(model, max_length=2, queries=1, **options)  # imports what it needs
    started = time.monotonic()
    result = lengthgen.falsify(model, max_length=longest, seconds=SECONDS, **options)
    seconds = time.monotonic() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return (
        seconds,
        result.queries,
        peak / (1e6 if sys.platform == "darwin" else 1e3),
        result.summary,
    )


def keeps_to_the_clock(directory: Path) -> bool:
    directory.mkdir(exist_ok=True)
    (directory / "dyck.crasp").write_text(DYCK)
    lengthgen.compile(directory / "dyck.crasp", out=directory / "dyck")
    lengthgen.train(regex="a*b*", steps=500, examples=20, out=directory / "trained")
    short = {"train_length": 8, "test_length": 8, "steps": 500, "examples": 20}
    lengthgen.train(DROP_FIRST, **short, out=directory / "traces")
    kept = True
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name in clocked(directory):
            for longest in GREATEST_LENGTHS:
                seconds, queries, peak, summary = pool.apply(timed, (directory, name, longest))
                print(
                    f"{name}, up to {longest:,}: {seconds:.2f} s, {queries:,} queries, "
                    f"{peak:.0f} MB\n  {summary}"
                )
                kept &= seconds < SECONDS + MOST_OVERRUN and queries > 0 and peak < MOST_MEGABYTES
    return kept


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


def show_sampling(model: str, lengths: tuple[int, int], inputs: int, queries: float) -> None:
    errors = errors_among(model, lengths, inputs)
    # With no error in n draws, the rate is below 3/n with 95% confidence.
    needed, bound = inputs / (errors or 3), "" if errors else "over "
    print(
        f"  random, lengths {lengths[0]} to {lengths[1]}: {errors} errors in {inputs:,}, so "
        f"{bound}{needed:,.0f} queries for one, {bound}{needed / queries:,.1f} times as many"
    )


def is_found_out(name: str, model: str) -> bool:
    """Whether every seed finds an error. A model that withstands the first is left alone."""
    if (length := passed_length(model)) < SHORTEST:
        print(f"{name}: random inputs show an error by length {SHORTEST}")
        return False
    print(f"{name}: no error on {TEST_INPUTS:,} random inputs up to length {length}")
    results = []
    for seed in SEEDS:
        results.append(lengthgen.falsify(model, max_length=length, seed=seed, **BUDGET))
        if not results[0].counterexample:
            print(f"  falsify: {results[0].summary}")
            return False
    found = [each for each in results if each.counterexample]
    queries = sorted(each.first_error_after for each in found)
    error = min((each.counterexample for each in found), key=lambda each: each.length)
    # A search that found nothing counts with all its queries.
    mean = sum(each.first_error_after or each.queries for each in results) / len(found)
    print(
        f"  falsify: an error with {len(found)} of {len(SEEDS)} seeds, after {queries} queries, "
        f"{mean:,.0f} for one; a whole search takes {max(each.seconds for each in results)} s at "
        f"most\n  shortest: {''.join(error.prompt)}, of length {error.length}"
    )
    show_sampling(model, (1, length), RANDOM_INPUTS, mean)
    show_sampling(model, (length - 1, length), LONGEST_INPUTS, mean)
    return len(found) == len(SEEDS)


def finds_errors(directory: Path) -> bool:
    found_out = sum(
        is_found_out(name, lengthgen.train(**task, **TRAINING, out=directory / name).directory)
        for name, task in MODELS.items()
    )
    wrong = 0
    for name in COMPILED:
        compiled = lengthgen.compile(name, out=directory / f"{name}_compiled")
        result = lengthgen.falsify(compiled.directory, **BUDGET)
        wrong += result.counterexample is not None
        print(f"{name}, compiled: {result.summary}")
    print(f"{found_out} of {len(MODELS)} found out, in {time.process_time():.0f} s of CPU time")
    return found_out >= MODELS_TO_FIND_OUT and not wrong


def main(arguments: list[str], scratch: str) -> int:
    print(f"{platform.platform()}, Python {platform.python_version()}; one thread")
    parts = {"clock": keeps_to_the_clock, "queries": finds_errors}
    directory = Path(next((each for each in arguments if each not in parts), scratch))
    chosen = [part for name, part in parts.items() if name in arguments] or parts.values()
    return 0 if all([part(directory) for part in chosen]) else 1  # noqa: C419


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(main(sys.argv[1:], scratch))
