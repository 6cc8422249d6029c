"""Algorithms on transition tables. State 0 is the start, and `ABSENT` marks a missing edge."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import TypeAlias

Table: TypeAlias = Sequence[Sequence[int]]
Letters: TypeAlias = tuple[int, ...]
ABSENT = -1


def follow(table: Table, word: Iterable[int], state: int = 0) -> int:
    for letter in word:
        if state == ABSENT:
            break
        state = table[state][letter]
    return state


def shortest_words(
    table: Table, start: int = 0, within: Collection[int] | None = None
) -> dict[int, Letters]:
    """For each reachable state, in breadth-first order, the first word that leads to it."""
    words: dict[int, Letters] = {start: ()}
    queue = [start]
    for state in queue:
        for letter, target in enumerate(table[state]):
            if target != ABSENT and target not in words and (within is None or target in within):
                words[target] = (*words[state], letter)
                queue.append(target)
    return words


def shortest_ways_to(
    table: Table, goals: Iterable[int], within: Iterable[int] | None = None
) -> dict[int, Letters]:
    """For each state from which a goal can be reached, a shortest word that gets there."""
    arrivals = defaultdict(list)
    for state in range(len(table)) if within is None else within:
        for letter, target in enumerate(table[state]):
            arrivals[target].append((state, letter))
    ways: dict[int, Letters] = dict.fromkeys(goals, ())
    queue = list(ways)
    for target in queue:
        for source, letter in arrivals[target]:
            if source not in ways:
                ways[source] = (letter, *ways[target])
                queue.append(source)
    return ways


def is_absorbing(table: Table, state: int) -> bool:
    return all(target in (state, ABSENT) for target in table[state])


def components(table: Table, states: Collection[int] | None = None) -> list[list[int]]:
    """Strongly connected components among `states`, each before those that it leads to."""
    # Tarjan's algorithm, with a stack of its own because chains outgrow Python's.
    unfinished = set(range(len(table)) if states is None else states)
    order: dict[int, int] = {}
    lowest: dict[int, int] = {}
    trail: list[int] = []
    found = []
    for root in sorted(unfinished):
        if root in order:
            continue
        order[root] = lowest[root] = len(order)
        calls = [(root, iter(table[root]), len(trail))]
        trail.append(root)
        while calls:
            state, targets, trail_start = calls[-1]
            for target in targets:
                if target not in unfinished:
                    continue
                if target not in order:
                    order[target] = lowest[target] = len(order)
                    calls.append((target, iter(table[target]), len(trail)))
                    trail.append(target)
                    break
                lowest[state] = min(lowest[state], order[target])
            else:
                calls.pop()
                if lowest[state] == order[state]:
                    found.append(sorted(trail[trail_start:]))
                    unfinished.difference_update(found[-1])
                    del trail[trail_start:]
                else:
                    caller = calls[-1][0]
                    lowest[caller] = min(lowest[caller], lowest[state])
    return found[::-1]


def minimize(table: Table, signatures: Sequence[Hashable]) -> tuple[list[list[int]], list[int]]:
    """Merge the states that no word leads to different signatures, and drop unreachable ones.

    Returns the new table, numbered breadth-first, and an old state for each new one.
    """
    block_of = _equivalence_classes(table, signatures)
    number = {block_of[0]: 0}
    representatives = [0]
    merged = []
    for state in representatives:
        for target in table[state]:
            if target != ABSENT and block_of[target] not in number:
                number[block_of[target]] = len(representatives)
                representatives.append(target)
        merged.append([t if t == ABSENT else number[block_of[t]] for t in table[state]])
    return merged, representatives


def _equivalence_classes(table: Table, signatures: Sequence[Hashable]) -> list[int]:
    """Hopcroft's algorithm. Every initial block is a splitter, as missing edges require."""
    numbers: dict[Hashable, int] = {}
    block_of = [numbers.setdefault(signature, len(numbers)) for signature in signatures]
    blocks: list[set[int]] = [set() for _ in numbers]
    arrivals = defaultdict(list)
    for state, row in enumerate(table):
        blocks[block_of[state]].add(state)
        for letter, target in enumerate(row):
            arrivals[target].append((letter, state))

    splitters = list(range(len(blocks)))
    while splitters:
        sources_by_letter = defaultdict(list)
        for target in blocks[splitters.pop()]:
            for letter, source in arrivals[target]:
                sources_by_letter[letter].append(source)
        for sources in sources_by_letter.values():
            touched = defaultdict(set)
            for source in sources:
                touched[block_of[source]].add(source)
            for block, inside in touched.items():
                if len(inside) == len(blocks[block]):
                    continue
                smaller = (
                    inside if 2 * len(inside) <= len(blocks[block]) else blocks[block] - inside
                )
                blocks[block] -= smaller
                for state in smaller:
                    block_of[state] = len(blocks)
                splitters.append(len(blocks))
                blocks.append(smaller)
    return block_of
