"""How many regular languages get a verdict with learned positions, and whether the tests clash.

Takes the `regex` and `alphabet` columns of any CSV files given, besides starred unions of words.
"""

import csv
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path

from lengthgen.automata.regex import regex_to_dfa
from lengthgen.task.regular import RegularLanguage
from lengthgen.theory.machine import Machine
from lengthgen.theory.membership import Inside, Outside, decide
from lengthgen.theory.positions import Plan, search_contexts


def starred_unions(alphabet: str, longest: int) -> Iterator[tuple[str, str]]:
    sizes = range(1, longest + 1)
    words = ["".join(word) for size in sizes for word in product(alphabet, repeat=size)]
    for count in (1, 2, 3):
        yield from ((f"({'|'.join(some)})*", alphabet) for some in combinations(words, count))


def outcome(pattern: str, alphabet: str) -> tuple[str, float]:
    """A yes is checked against the DFA by `decide`, which looks for a witness first. A no is
    checked against the DFA too, and then the search for a program gets its turn."""
    labelling = RegularLanguage(regex_to_dfa(pattern, alphabet), pattern).labelling("recognition")
    start = time.process_time()
    decided = decide(labelling, reads_last_letter=False, positions=True)
    seconds = time.process_time() - start
    if not isinstance(decided, Outside):
        return "yes" if isinstance(decided, Inside) else "unknown", seconds
    decided.witness.labels(labelling)
    found = search_contexts(Machine.of(labelling, reads_last_letter=False))
    return "both" if isinstance(found, Plan) else "no", seconds


def main() -> None:
    suites = {
        name: [(row["regex"], row["alphabet"]) for row in csv.DictReader(lines)]
        for name, lines in ((name, Path(name).read_text().splitlines()) for name in sys.argv[1:])
    }
    suites["up to 3 words of up to 4 letters a, b"] = list(starred_unions("ab", 4))
    suites["up to 3 words of up to 3 letters a, b, c"] = list(starred_unions("abc", 3))
    clashes = 0
    for name, languages in suites.items():
        outcomes, times = zip(*(outcome(*language) for language in languages), strict=True)
        counts = Counter(outcomes)
        clashes += counts["both"]
        print(
            f"{name}: {len(languages):,} languages, "
            + ", ".join(f"{counts[each]:,} {each}" for each in ("yes", "no", "unknown", "both"))
            + f"; {(counts['yes'] + counts['no']) / len(languages):.2%} settled in "
            f"{sum(times):.0f} CPU seconds, the slowest in {max(times):.1f}",
            flush=True,
        )
        for (pattern, _), each in zip(languages, outcomes, strict=True):
            if each in ("unknown", "both"):
                print(f"    {each}: {pattern}", flush=True)
    sys.exit(bool(clashes))


if __name__ == "__main__":
    main()
