"""The no-test for C-RASP[periodic, local]: hide the window and the period behind padding.

A pad is a word that does twice what it does once, so a run of it can be made as long as we like.
A piece is any word followed by such a run. If the word's length is a multiple of the pad's, the run
can be sized to outlast any look-back and to end on a multiple of any period. Between pieces,
positions then reveal only which pad came last, and the refinement runs with pieces as its letters.

This is the category of idempotents of the stable semigroup. The argument is our own, and
unrefereed. It holds for any set of pieces, so a search that is cut short can still say no.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from lengthgen.automata.graph import ABSENT, Letters, components, shortest_words
from lengthgen.theory.machine import Machine
from lengthgen.theory.refinement import refine
from lengthgen.theory.witness import Piece, Witness
from lengthgen.theory.witness_search import WitnessSearch

MAX_ACTIONS = 4_096
"""Different effects of words on one component."""
MAX_PAD_LENGTH = 256
MAX_EDGES = 200_000
MAX_STEPS = 30_000_000
"""States moved, over all components."""

Action: TypeAlias = tuple[int, ...]
"""Where a word takes each state of a component, or ABSENT if it leaves. One more ABSENT comes
last, so that indexing composes actions."""


@dataclass(frozen=True)
class NoObstacle:
    period: int | None
    """If every piece was tried, a multiple of the pads' lengths. We conjecture that a program with
    this period then exists. None if the search was cut short."""


def find_obstacle(machine: Machine, parts: Iterable[Sequence[int]]) -> Witness | NoObstacle:
    """Look in these components, with few pieces first: they make the shortest witnesses."""
    budget = _Budget()
    pending = list(parts)
    most, period = 8, 1
    try:
        while pending and most <= MAX_ACTIONS:
            searches = [_Component(machine, part, most, budget) for part in pending]
            for search in searches:
                if witness := search.witness():
                    return witness
            pending = [search.states for search in searches if not search.complete]
            period = math.lcm(period, *(search.period for search in searches if search.complete))
            most *= 8
    except _BudgetSpentError:
        return NoObstacle(None)
    return NoObstacle(None if pending else period)


class _BudgetSpentError(Exception):
    pass


class _Budget:
    def __init__(self) -> None:
        self._left = MAX_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise _BudgetSpentError


class _Component:
    """One strongly connected component, with at most `most` actions of each kind."""

    def __init__(self, machine: Machine, states: Sequence[int], most: int, budget: _Budget) -> None:
        self.states = states
        self.complete = True
        self.period = 1
        self._machine = machine
        self._most = most
        self._budget = budget
        number = {state: index for index, state in enumerate(states)}
        self._letters: dict[Action, int] = {}
        for letter, column in enumerate(zip(*(machine.table[s] for s in states), strict=True)):
            action = (*(number.get(target, ABSENT) for target in column), ABSENT)
            self._letters.setdefault(action, letter)

    def witness(self) -> Witness | None:
        endings = dict(self._endings())
        nodes = [(pad, state) for pad in endings for state in _fixed_states(pad)]
        pieces, columns = self._moves(endings, nodes)
        # The witness is spelt in the real letters and then the pieces, but only pieces are edges.
        letters = len(self._machine.table[0])
        table = [[ABSENT] * letters + list(row) for row in zip(*columns, strict=True)]
        for part in components(table):
            region = refine(table, {node: nodes[node][0] for node in part})
            if region.stuck:
                words = shortest_words(self._machine.table)
                states = [self.states[state] for _, state in nodes]
                bare_pad = {pad: letters + number for number, pad in enumerate(endings)}
                ways = {n: (*words[states[n]], bare_pad[nodes[n][0]]) for n in part}
                search = WitnessSearch(self._machine, region, table, states, ways)
                if found := search.witness():
                    return found.made_of(pieces)
                self.complete = False
        return None

    def _moves(
        self, endings: dict[Action, dict[Action, Letters]], nodes: Sequence[tuple[Action, int]]
    ) -> tuple[list[Piece], list[tuple[int, ...]]]:
        """The pieces that differ in effect, bare pads first, and where each takes the nodes."""
        pads = list(endings)
        numbers: list[dict[int, int]] = [{} for _ in pads]
        for node, (pad, state) in enumerate(nodes):
            numbers[pads.index(pad)][state] = node
        candidates = [
            (word[: len(word) - len(words[pad])], words[pad], action, number)
            for (pad, words), number in zip(endings.items(), numbers, strict=True)
            for action, word in words.items()
        ]
        candidates.sort(key=lambda each: len(each[0]))
        pieces: dict[tuple[int, ...], Piece] = {}
        for word, pad, action, number in candidates:
            if len(pieces) >= len(pads) and len(pieces) * len(nodes) > MAX_EDGES:
                self.complete = False
                break
            self._budget.spend(len(nodes))
            column = tuple(number.get(action[state], ABSENT) for _, state in nodes)
            pieces.setdefault(column, Piece(word, pad))
        return list(pieces.values()), list(pieces)

    def _endings(self) -> Iterator[tuple[Action, dict[Action, Letters]]]:
        """The pads that matter, each with the action and the word of the pieces that end in it.

        A pad is left out if words through an earlier one have its action: it hides no more.
        """
        imitated: set[Action] = set()
        for pad, word in self._pads():
            if pad not in imitated:
                endings = self._closure({pad: word}, len(word), self._prepend)
                imitated.update(self._closure(endings, len(word), self._append))
                self.period = math.lcm(self.period, len(word))
                yield pad, endings

    def _pads(self) -> list[tuple[Action, Letters]]:
        """Those that keep two states apart, the ones that keep the most apart first."""
        letters = {action: (letter,) for action, letter in self._letters.items()}
        pads: dict[Action, Letters] = {}
        for action, word in self._closure(dict(letters), 1, self._append).items():
            power, repeated = action, word
            while self._then(power, power) != power and len(repeated) <= MAX_PAD_LENGTH:
                power, repeated = self._then(power, action), repeated + word
            if len(repeated) > MAX_PAD_LENGTH:
                self.complete = False
            elif len(_fixed_states(power)) > 1:
                pads[power] = min(pads.get(power, repeated), repeated, key=len)
        return sorted(pads.items(), key=lambda pad: (-len(_fixed_states(pad[0])), len(pad[1])))

    def _closure(
        self,
        starts: dict[Action, Letters],
        multiple: int,
        extend: Callable[[Action, Letters], Iterator[tuple[Action, Letters]]],
    ) -> dict[Action, Letters]:
        """What `starts` become when extended by any multiple of this many letters."""
        found = [dict(starts), *({} for _ in range(multiple - 1))]
        queue = [(action, word, 0) for action, word in starts.items()]
        for action, word, phase in queue:
            following = (phase + 1) % multiple
            for longer, spelling in extend(action, word):
                if longer in found[following] or max(longer) == ABSENT:
                    continue
                if len(found[following]) >= self._most:
                    self.complete = False
                    break
                found[following][longer] = spelling
                queue.append((longer, spelling, following))
        return found[0]

    def _append(self, action: Action, word: Letters) -> Iterator[tuple[Action, Letters]]:
        return ((self._then(action, step), (*word, a)) for step, a in self._letters.items())

    def _prepend(self, action: Action, word: Letters) -> Iterator[tuple[Action, Letters]]:
        return ((self._then(step, action), (a, *word)) for step, a in self._letters.items())

    def _then(self, first: Action, second: Action) -> Action:
        self._budget.spend(len(first) + 16)
        return tuple([second[state] for state in first])


def _fixed_states(action: Action) -> list[int]:
    return [state for state, target in enumerate(action) if state == target]
