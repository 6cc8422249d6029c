"""The yes-test for C-RASP[periodic, local]: follow the state, given a window and a period.

The automaton is multiplied by a context, the last few letters and the length modulo a period,
and the refinement starts from blocks of equal context. A success is certified by its program.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lengthgen.automata.graph import ABSENT, Table, components, is_absorbing, shortest_words
from lengthgen.theory.machine import Machine
from lengthgen.theory.refinement import Region, refine

MAX_WINDOW = 6
MAX_SMALL_PERIOD = 6
MAX_WIDE_WINDOW = 24
MAX_EDGES_WIDENED = 120_000
_MAX_PRODUCT_EDGES = 6_000
_MAX_EDGES_SEARCHED = 12_000


class Context(NamedTuple):
    recent: tuple[int, ...]
    """The latest letter first; `ABSENT` before the start of the word."""
    phase: int


@dataclass(frozen=True)
class Plan:
    """All that is needed to write a program: regions in order, none of them stuck."""

    machine: Machine
    regions: Sequence[Region]
    contexts: Sequence[Context]
    window: int = 0
    period: int = 1

    @classmethod
    def without_positions(cls, machine: Machine, regions: Sequence[Region]) -> "Plan":
        return cls(machine, regions, [Context((), 0)] * len(machine.table))


@dataclass(frozen=True)
class Exhausted:
    widest_window: dict[int, int]
    """For each period tried, the widest window that was tried with it."""


def search_contexts(machine: Machine, promising_period: int | None = None) -> Plan | Exhausted:
    """Try windows and periods from the smallest context up, within a fixed budget.

    If there is reason to expect a program with some period, that one gets far wider windows.
    """
    parts = components(machine.table)
    letters = len(machine.table[0])
    periods = {*range(1, MAX_SMALL_PERIOD + 1), loop_period(machine.table)}
    candidates = [(window, period) for window in range(MAX_WINDOW + 1) for period in periods]
    candidates.sort(
        key=lambda each: (max(letters, 2) ** each[0] * min(each[1], MAX_SMALL_PERIOD), each)
    )
    tried: dict[int, int] = {}
    budget = _MAX_EDGES_SEARCHED
    allowance = max(_MAX_PRODUCT_EDGES, 2 * letters * len(machine.table))
    for window, period in candidates:
        if budget <= 0 or tried.get(period, -1) != window - 1:
            continue
        plan, edges = _attempt(machine, parts, window, period, allowance)
        if plan:
            return plan
        budget -= edges or allowance
        if edges:
            tried[period] = window
    if promising_period and (plan := _widen(machine, parts, promising_period, tried)):
        return plan
    return Exhausted(dict(sorted(tried.items())))


def _widen(
    machine: Machine, parts: Sequence[Sequence[int]], period: int, tried: dict[int, int]
) -> Plan | None:
    """The narrowest window that works with this period, with the least divisor that will do."""
    budget = MAX_EDGES_WIDENED
    for window in range(tried.get(period, -1) + 1, MAX_WIDE_WINDOW + 1):
        plan, edges = _attempt(machine, parts, window, period, budget)
        if plan:
            divisors = (each for each in range(1, period) if period % each == 0)
            simpler = (_attempt(machine, parts, window, each, edges)[0] for each in divisors)
            return next(filter(None, simpler), plan)
        if not edges:
            break
        budget -= edges
        tried[period] = window
    return None


def _attempt(
    machine: Machine, parts: Sequence[Sequence[int]], window: int, period: int, max_edges: int
) -> tuple[Plan | None, int]:
    """The plan if this context is enough, and the edges of the product, or 0 for too many."""
    letters = len(machine.table[0])
    product = _multiply(machine.table, window, period, max_edges // letters)
    if product is None:
        return None, 0
    table, states, contexts = product
    plan = None
    if regions := _resolve(table, states, contexts, parts):
        answers = [machine.answers[state] for state in states]
        multiplied = Machine(table, answers, machine.reads_last_letter)
        plan = Plan(multiplied, regions, contexts, window, period)
    return plan, len(table) * letters


def loop_period(table: Table) -> int:
    """The least period that divides evenly into the loops of every component."""
    periods = []
    for part in components(table):
        depth = {s: len(word) for s, word in shortest_words(table, part[0], set(part)).items()}
        gaps = (depth[s] + 1 - depth[t] for s in part for t in table[s] if t in depth)
        periods.append(math.gcd(*gaps) or 1)
    return math.lcm(*periods)


def _multiply(
    table: Table, window: int, period: int, max_states: int
) -> tuple[list[list[int]], list[int], list[Context]] | None:
    blank = Context((ABSENT,) * window, 0)
    # Nothing happens after an absorbing state, so one copy of it is enough.
    absorbing = {state for state in range(len(table)) if is_absorbing(table, state)}
    pairs = [(0, blank)]
    numbers = {pairs[0]: 0}
    product = []
    for state, context in pairs:
        row = []
        for letter, target in enumerate(table[state]):
            if target == ABSENT:
                row.append(ABSENT)
                continue
            following = Context((letter, *context.recent)[:window], (context.phase + 1) % period)
            pair = (target, blank if target in absorbing else following)
            if pair not in numbers:
                numbers[pair] = len(pairs)
                pairs.append(pair)
            row.append(numbers[pair])
        if len(pairs) > max_states:
            return None
        product.append(row)
    return product, [state for state, _ in pairs], [context for _, context in pairs]


def _resolve(
    table: Table, states: Sequence[int], contexts: Sequence[Context], parts: Sequence[Sequence[int]]
) -> list[Region] | None:
    """Regions of the product with no two states in one block, or None if there are none."""
    part_of = {state: number for number, part in enumerate(parts) for state in part}
    copies: list[list[int]] = [[] for _ in parts]
    for copy, state in enumerate(states):
        copies[part_of[state]].append(copy)

    def refined(members: Sequence[int]) -> Region:
        return refine(table, {member: contexts[member] for member in members})

    fine: dict[int, list[Region]] = {}
    pieces = [piece for group in copies for piece in _connected_pieces(table, group)]
    for number, piece in enumerate(pieces):
        fine[number] = []
        for component in components(table, piece):
            fine[number].append(refined(component))
            if fine[number][-1].stuck:
                return None
    # Components decide the matter, but one region for a whole piece makes a far shorter program.
    regions = []
    for number, piece in enumerate(pieces):
        whole = refined(piece)
        regions += fine[number] if whole.stuck else [whole]
    return regions


def _connected_pieces(table: Table, states: Sequence[int]) -> Iterator[list[int]]:
    neighbours: dict[int, list[int]] = {state: [] for state in states}
    for state in states:
        for target in table[state]:
            if target in neighbours:
                neighbours[state].append(target)
                neighbours[target].append(state)
    for root in states:
        piece, pending = [], [root]
        while pending:
            if (state := pending.pop()) in neighbours:
                piece.append(state)
                pending += neighbours.pop(state)
        if piece:
            yield sorted(piece)
