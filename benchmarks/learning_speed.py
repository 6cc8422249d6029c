"""`learn` on seven languages and on random programs, from 1,000 labelled words each.

The search was tuned on data seeds from 100 up. A language's words include all those of under 8
letters, because random ones alone often leave a wrong program for `(ab)*` the smallest that fits.
"""

import argparse
import time
from itertools import product

import numpy as np

import lengthgen
from lengthgen import crasp
from lengthgen.crasp.analysis import measure
from lengthgen.crasp.interpreter import outputs
from lengthgen.task.resolve import resolve

WORDS, LONGEST = 1_000, 100
RANDOM_PROGRAMS = 20
SECONDS_ALLOWED = 10
SECONDS_FOR_A_SECOND_TRY = 60

LANGUAGES = {
    "majority": crasp.parse("ALPHABET: a b\nOut = #a > #b"),
    "Dyck-1": crasp.parse("ALPHABET: a b\nOut = #(#a < #b) = 0 & #a = #b"),
    "D_2": "(a(ab)*b)*",
    "D_3": "(a(a(ab)*b)*b)*",
    "(ab)*": "(ab)*",
    "(aa)*": "(aa)*",
    "a*b*": "a*b*",
}


def labelled_words(language: crasp.Program | str, seed: int, short: int) -> list[tuple[str, bool]]:
    """Distinct words: all those shorter than `short`, and others drawn as for training.

    Half the draws are members, and most of the rest are one edit from a member.
    """
    task = resolve(None, regex=language) if isinstance(language, str) else resolve(language)
    rng, lengths = np.random.default_rng(seed), range(LONGEST + 1)
    mixture = task.mixture(lengths)
    wanted = min(WORDS, sum(len(task.alphabet) ** length for length in lengths))
    labels: dict[str, bool] = {}
    for length in range(short):
        words = np.array(list(product(range(len(task.alphabet)), repeat=length)), np.int64)
        for word, label in zip(words, task.language.accepts(words), strict=True):
            labels["".join(task.alphabet.decode(word))] = label
    while len(labels) < wanted:
        counts = rng.multinomial(wanted - len(labels), list(mixture.values()))
        drawn = (
            task.decode(prompt, answer)
            for length, count in zip(mixture, counts, strict=True)
            if count
            for prompt, answer in zip(*task.draw(length, count, rng, lengths), strict=True)
        )
        labels |= {"".join(each.prompt): each.answer == ("accept",) for each in drawn}
    return list(labels.items())


def random_words(rng: np.random.Generator, letters: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows of letters, each with frequencies of its own, and the length at which to cut each."""
    shares = rng.dirichlet(np.full(letters, 4), size=WORDS).cumsum(axis=1)
    rows = (rng.random((WORDS, LONGEST, 1)) > shares[:, None, :-1]).sum(axis=2)
    return rows, rng.integers(LONGEST + 1, size=WORDS)


def random_formula(rng: np.random.Generator, letters: str, depth: int) -> str:
    """One or two tests, of which the first nests counts exactly `depth` deep."""

    def test(depth: int) -> str:
        if depth == 0:
            return rng.choice([*letters])
        left = f"#({random_formula(rng, letters, depth - 1) if depth > 1 else test(0)})"
        right = rng.choice(
            [
                f"{rng.integers(8)}",
                f"#({test(rng.integers(depth))})",
                f"#{test(0)} + {rng.integers(1, 4)}",
            ]
        )
        factor = rng.choice(["", "2 * "], p=[0.8, 0.2])
        return f"{factor}{left} {rng.choice(['<', '<=', '=', '>=', '>'])} {right}"

    if rng.random() < 0.4:
        return test(depth)
    return f"{test(depth)} {rng.choice(['&', '|'])} {test(rng.integers(depth + 1))}"


def random_problem(rng: np.random.Generator) -> tuple[crasp.Program, list[tuple[str, bool]]]:
    """A depth-2 program that accepts 20% to 80% of its words, and not by their counts alone."""
    while True:
        letters = rng.choice(["ab", "abc"])
        text = f"ALPHABET: {' '.join(letters)}\nOut = {random_formula(rng, letters, 2)}"
        program, (rows, lengths) = crasp.parse(text), random_words(rng, len(letters))
        # A program of depth 1 sees only the counts and the last letter, which this keeps.
        places, last = np.arange(LONGEST), lengths[:, None] - 1
        reordered = np.take_along_axis(rows, np.where(places < last, last - 1 - places, places), 1)
        labels, others = (
            outputs(program, each)[np.arange(WORDS), lengths, 0] for each in (rows, reordered)
        )
        if 0.2 <= labels.mean() <= 0.8 and (labels != others).mean() >= 0.05:
            words = (row[:length] for row, length in zip(rows, lengths, strict=True))
            return program, list(zip(map(program.alphabet.spell, words), labels, strict=True))


def timed_learn(
    examples: list[tuple[str, bool]], **options: float
) -> tuple["lengthgen.Learned", float, str]:
    start, start_of_cpu = time.perf_counter(), time.process_time()
    learned = lengthgen.learn(examples, **options)
    seconds = time.perf_counter() - start
    return learned, seconds, f"{seconds:4.1f} s ({time.process_time() - start_of_cpu:4.1f} CPU)"


def language_is_learnt(name: str, seed: int, short: int) -> bool:
    language = LANGUAGES[name]
    learned, seconds, times = timed_learn(labelled_words(language, seed, short))
    found = crasp.parse(learned.program)
    if isinstance(language, str):
        verdict = lengthgen.equiv(found, regex=language).verdict
    else:
        verdict = lengthgen.equiv(found, language).verdict
    rules = "; ".join(learned.program.splitlines()[1:])
    minimal = "minimal" if learned.minimal else ""
    print(f"{name:9} {times}  {verdict:10}  size {learned.size:2} {minimal:7}  {rules}", flush=True)
    return verdict == "equivalent" and seconds <= SECONDS_ALLOWED


def program_is_fitted(
    program: crasp.Program, examples: list[tuple[str, bool]], **options: float
) -> bool:
    """Fitted by search: a program that lists exceptions does not count."""
    learned, _, times = timed_learn(examples, **options)
    words, labels = zip(*examples, strict=True)
    results = lengthgen.run(crasp.parse(learned.program), words)
    fits = tuple(each.accepted for each in results) == labels
    sizes = f"size {learned.size:3} for {measure(program).size:2}"
    print(
        f"{times}  {sizes}  exceptions {learned.exceptions}  {str(program).splitlines()[1]}",
        flush=True,
    )
    return fits and not learned.exceptions


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=[0])
    parser.add_argument("--all-shorter-than", type=int, default=8, choices=range(10))
    options, missed = parser.parse_args(), False
    for seed in options.seeds:
        learnt = sum(language_is_learnt(name, seed, options.all_shorter_than) for name in LANGUAGES)
        rng = np.random.default_rng(seed)
        problems = [random_problem(rng) for _ in range(RANDOM_PROGRAMS)]
        hard = [each for each in problems if not program_is_fitted(*each)]
        at_first = RANDOM_PROGRAMS - len(hard)
        later = sum(program_is_fitted(*each, timeout=SECONDS_FOR_A_SECOND_TRY) for each in hard)
        print(
            f"seed {seed}: {learnt} of {len(LANGUAGES)} languages proved right within "
            f"{SECONDS_ALLOWED} s; {at_first} of {RANDOM_PROGRAMS} random programs fitted by "
            f"default, and {later} more with a timeout of {SECONDS_FOR_A_SECOND_TRY} s\n"
        )
        missed |= learnt < len(LANGUAGES) or later < len(hard)
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
