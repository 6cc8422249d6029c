"""Which automata a diagonal recurrence can follow at all lengths.

With non-negative eigenvalues its state settles along any repeated word (Sarrof et al., 2024). With
real ones of either sign it settles into a period that is a power of 2 (Grazzi et al., 2025).
"""

from typing import NamedTuple

import numpy as np

from lengthgen.automata.graph import ABSENT, Letters, shortest_words
from lengthgen.theory.machine import Machine

MAX_CELLS = 3_000_000
"""State maps times states."""


class Counter(NamedTuple):
    """After `prefix`, the answer at `suffix` depends on the repeats of `loop` modulo `period`."""

    prefix: Letters
    loop: Letters
    suffix: Letters
    period: int


class Counting(NamedTuple):
    counter: Counter | None
    is_certain: bool
    """Without a counter: whether no word permutes any states in a way that is ruled out."""


def find_counter(machine: Machine, *, allowing_powers_of_two: bool) -> Counting:
    """Goes through the transition monoid, shortest words first."""
    size = len(machine.table)
    steps = np.array([*machine.table, [ABSENT] * len(machine.table[0])]).T
    identity = np.array([*range(size), ABSENT])
    queue: list[tuple[Letters, np.ndarray]] = [((), identity)]
    seen, is_certain = {identity.tobytes()}, True
    hopeless: set[tuple[int, int]] = set()
    for word, mapping in queue:
        for cycle in _cycles(mapping[:size].tolist()):
            stride = len(cycle) & -len(cycle) if allowing_powers_of_two else 1
            for state, later in zip(cycle, cycle[stride:], strict=False):
                is_certain = False
                if (suffix := machine.separating_suffix(state, later, hopeless)) is not None:
                    prefix = shortest_words(machine.table)[state]
                    return Counting(Counter(prefix, word, suffix, len(cycle)), True)
        if len(seen) * size > MAX_CELLS or len(seen) > MAX_CELLS // 100:
            return Counting(None, False)
        for letter, longer in enumerate(steps[:, mapping]):
            if (key := longer.tobytes()) not in seen:
                seen.add(key)
                queue.append(((*word, letter), longer))
    return Counting(None, is_certain)


def _cycles(mapping: list[int]) -> list[list[int]]:
    found, visited = [], {ABSENT}
    for state in range(len(mapping)):
        trail = []
        while state not in visited:
            visited.add(state)
            trail.append(state)
            state = mapping[state]
        if state in trail[:-1]:
            found.append(trail[trail.index(state) :])
    return found
