"""What a comparison gives, and words as runs of equal letters."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from lengthgen.results.programs import Answer, Method, Runs


@dataclass(frozen=True)
class Outcome:
    verdict: Literal["equivalent", "different", "unknown"]
    """For an inclusion, `equivalent` says that it holds."""
    method: Method
    witness: Runs | None = None
    answers: tuple[Answer, Answer] | None = None
    """Those of the two sides, from replaying the witness."""
    shortest: bool = False
    """Whether it is proved that no witness is shorter."""
    agree_below: int = 0
    """Without a proof: no witness has fewer letters than this."""
    searched: tuple[str, ...] = ()
    """What was tried without settling the question."""


def length_of(runs: Runs) -> int:
    return sum(count for _, count in runs)


def merged(runs: Iterable[tuple[str, int]]) -> Runs:
    """The same word, with no empty run and no two neighbours of one letter."""
    groups = groupby((run for run in runs if run[1]), key=lambda run: run[0])
    return tuple((letter, sum(count for _, count in group)) for letter, group in groups)


def spell_out(runs: Runs) -> list[str]:
    """Every token of the word. Look at its length first: a witness can have 10^18 letters."""
    return [letter for letter, count in runs for _ in range(count)]
