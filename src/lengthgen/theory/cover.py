"""Short formulas that pick out some cases from a known list of cases."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

Case: TypeAlias = tuple[int, ...]
"""The value of each feature."""
Cube: TypeAlias = tuple[tuple[int, int], ...]
"""Features that must have these values."""


class Cover(NamedTuple):
    """Holds where any cube does or, if negated, where none does."""

    cubes: tuple[Cube, ...]
    negated: bool


def cover(wanted: Sequence[Case], unwanted: Sequence[Case]) -> Cover:
    """True on the wanted cases and false on the unwanted. Other cases never occur."""
    plain = Cover(_cubes(wanted, unwanted), negated=False)
    negated = Cover(_cubes(unwanted, wanted), negated=True)
    return min(plain, negated, key=lambda each: sum(map(len, each.cubes)))


def _cubes(wanted: Sequence[Case], unwanted: Sequence[Case]) -> tuple[Cube, ...]:
    """Greedy: start from one case, and drop each test that keeps no unwanted case out."""
    cases = [*wanted, *unwanted]
    passing: dict[tuple[int, int], int] = defaultdict(int)  # sets of cases, as bits
    for number, case in enumerate(cases):
        for test in enumerate(case):
            passing[test] |= 1 << number

    def matched(tests: Sequence[tuple[int, int]]) -> int:
        bits = (1 << len(cases)) - 1
        for test in tests:
            bits &= passing[test]
        return bits

    cubes = []
    covered = 0
    for number, case in enumerate(wanted):
        if covered >> number & 1:
            continue
        tests = list(enumerate(case))
        for test in tests[::-1]:
            others = [each for each in tests if each != test]
            if not matched(others) >> len(wanted):
                tests = others
        assert not matched(tests) >> len(wanted), "a wanted case equals an unwanted one"
        covered |= matched(tests)
        cubes.append(tuple(tests))
    return tuple(sorted(cubes))
