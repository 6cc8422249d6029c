"""How many regular languages get a verdict with learned positions, and whether the tests clash.

Takes the `regex` and `alphabet` columns of any CSV files given, besides the languages of Huang et
al. (2025) and starred unions of words. Exits with 1 after a clash, or a verdict unlike theirs.
"""

import csv
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path

from lengthgen.automata.graph import components
from lengthgen.automata.regex import regex_to_dfa
from lengthgen.task.catalogue.regular_languages import ENTRIES
from lengthgen.task.formats.regular import RegularLanguage
from lengthgen.task.resolve import resolve
from lengthgen.theory.machine import Machine
from lengthgen.theory.membership import Inside, Outside, decide
from lengthgen.theory.padding import find_obstacle
from lengthgen.theory.positions import Plan, search_contexts
from lengthgen.theory.witness import Witness

NEVER = {"tomita_3", "tomita_5", "tomita_6", "012_star_0_2_star"}
ONLY_WITH_POSITIONS = {"tomita_4", "aa_star", "aaaa_star", "abab_star"}


def starred_unions(alphabet: str, longest: int) -> Iterator[tuple[str, str]]:
    sizes = range(1, longest + 1)
    words = ["".join(word) for size in sizes for word in product(alphabet, repeat=size)]
    for count in (1, 2, 3):
        yield from ((f"({'|'.join(some)})*", alphabet) for some in combinations(words, count))


def is_as_published(name: str) -> bool:
    """By the procedure itself, and not by the proofs that the catalogue cites."""
    labelling = resolve(name).language.labelling("recognition")
    found = [decide(labelling, reads_last_letter=False, positions=each) for each in (False, True)]
    outside = [name in NEVER | ONLY_WITH_POSITIONS, name in NEVER]
    return list(map(type, found)) == [Outside if each else Inside for each in outside]


def outcome(pattern: str, alphabet: str) -> tuple[str, float]:
    """Each program and witness is checked against the DFA. Then the other test gets its turn."""
    labelling = RegularLanguage(regex_to_dfa(pattern, alphabet), pattern).labelling("recognition")
    start = time.process_time()
    decided = decide(labelling, reads_last_letter=False, positions=True)
    seconds = time.process_time() - start
    machine = Machine.of(labelling, reads_last_letter=False)
    if isinstance(decided, Inside):
        obstacle = find_obstacle(machine, components(machine.table))
        return "both" if isinstance(obstacle, Witness) else "yes", seconds
    if isinstance(decided, Outside):
        decided.witness.labels(labelling)
        return "both" if isinstance(search_contexts(machine), Plan) else "no", seconds
    return "unknown", seconds


def main() -> None:
    unlike = [name for name in ENTRIES if not is_as_published(name)]
    print(
        f"Huang et al.: {len(ENTRIES) - len(unlike)} of {len(ENTRIES)} languages as published, "
        "with and without positions",
        *unlike,
        sep="\n    unlike: ",
    )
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
    sys.exit(bool(clashes or unlike))


if __name__ == "__main__":
    main()
