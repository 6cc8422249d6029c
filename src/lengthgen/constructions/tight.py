"""Small programs that first differ on an exponentially long word."""

from dataclasses import dataclass

from lengthgen import crasp
from lengthgen.core.errors import require_between
from lengthgen.results.programs import Runs

MAX_BITS = 59
MAX_DEPTH = 1_000


@dataclass(frozen=True)
class TightPair:
    """Two C-RASP+ programs, and their shortest distinguishing word as runs."""

    left: crasp.Program
    right: crasp.Program
    witness: Runs
    length: int


def tight_pair(bits: int, depth: int = 1) -> TightPair:
    """`#a >= k` against `#a >= k + 1`, where `k + 1` is the largest number of so many bits.

    Each further level of depth waits for k of the other letter, and so adds k to the length.

    >>> pair = tight_pair(10)
    >>> print(pair.right, pair.witness, sep="")
    ALPHABET: a b
    Out = #a >= 1023
    (('a', 1022),)
    """
    require_between("bits", bits, 2, MAX_BITS)
    require_between("depth", depth, 1, MAX_DEPTH)
    k = 2**bits - 2
    letters = ("ab" * depth)[:depth]
    left, right = (_nested(letters, k, last) for last in (k, k + 1))
    return TightPair(left, right, tuple((letter, k) for letter in letters), depth * k)


def _nested(letters: str, threshold: int, last_threshold: int) -> crasp.Program:
    builder = crasp.Builder("ab")
    counted = builder.letter(letters[0])
    for level, letter in enumerate(letters[1:], start=1):
        reached = builder.rule(f"Level{level}", crasp.count(counted) >= threshold)
        counted = builder.letter(letter) & reached
    builder.rule("Out", crasp.count(counted) >= last_threshold)
    return builder.build()
