"""Finds a witness in a region whose states counting cannot tell apart."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, islice

from lengthgen.automata.graph import Letters, Table, shortest_ways_to, shortest_words
from lengthgen.theory.equations import Equations, Form, add_into
from lengthgen.theory.machine import Machine
from lengthgen.theory.refinement import Label, Region
from lengthgen.theory.witness import Witness

_SEARCH_STEPS = 20_000
_MAX_REARRANGED_LETTERS = 10
_MAX_PAIRS = 200_000
_MAX_LOOPS_PRUNED = 300


def find_witness(machine: Machine, region: Region) -> Witness | None:
    """None only if inputs are restricted, and no suffix separates two states of one block."""
    states = range(len(machine.table))
    words = shortest_words(machine.table)
    return WitnessSearch(machine, region, machine.table, states, words).witness()


class WitnessSearch:
    """In a stuck region of `table`, whose states are these of the machine, reached by `words`."""

    def __init__(
        self,
        machine: Machine,
        region: Region,
        table: Table,
        states: Sequence[int],
        words: Mapping[int, Letters],
    ) -> None:
        self._machine = machine
        self._table = table
        self._states = states
        self._region = region
        self._blocks = region.blocks
        self._words = words
        self._hopeless: set[tuple[int, int]] = set()
        self._groups = tuple(tuple(words[s] for s in group) for group in region.groups())

    def witness(self) -> Witness | None:
        return self.rearrangement() or self.cycle() or self.loop_equations()

    def _suffix(self, first: int, second: int) -> Letters | None:
        pair = self._states[first], self._states[second]
        return self._machine.separating_suffix(*pair, self._hopeless)

    def _inner_edges(self, state: int) -> Iterator[tuple[int, int]]:
        return (
            (a, target) for a, target in enumerate(self._table[state]) if target in self._blocks
        )

    def rearrangement(self) -> Witness | None:
        """Two words from one state that use each label equally often, yet end apart."""
        ends: dict[tuple[int, tuple[Label, ...]], dict[int, Letters]]
        ends = {(state, ()): {state: ()} for state in self._blocks}
        steps = 0
        for _ in range(_MAX_REARRANGED_LETTERS):
            shorter, ends = ends, {}
            for (start, labels), words in shorter.items():
                for state, word in words.items():
                    for letter, target in self._inner_edges(state):
                        if (steps := steps + 1) > _SEARCH_STEPS:
                            return None
                        longer = tuple(sorted([*labels, (self._blocks[state], letter)]))
                        rivals = ends.setdefault((start, longer), {})
                        if target in rivals:
                            continue
                        for rival, other in rivals.items():
                            if (suffix := self._suffix(rival, target)) is not None:
                                words_apart = (self._words[start], other, (*word, letter), suffix)
                                return Witness("rearrangement", *words_apart, self._groups)
                        rivals[target] = (*word, letter)
        return None

    def cycle(self) -> Witness | None:
        """A word whose repeats take the automaton round a cycle of several states."""
        queue: list[tuple[Letters, dict[int, int]]] = [((), {s: s for s in self._blocks})]
        seen = set()
        for word, action in queue:
            for letter in range(len(self._table[0])):
                moved = {s: self._table[t][letter] for s, t in action.items()}
                moved = {s: t for s, t in moved.items() if t in self._blocks}
                if (key := tuple(moved.items())) in seen:
                    continue
                seen.add(key)
                queue.append(((*word, letter), moved))
                if found := self._cycle_of((*word, letter), moved):
                    return found
            if len(seen) * len(self._blocks) > _SEARCH_STEPS:
                break
        return None

    def _cycle_of(self, word: Letters, action: dict[int, int]) -> Witness | None:
        unvisited = dict(action)
        for state in action:
            trail = []
            while state in unvisited:
                trail.append(state)
                state = unvisited.pop(state)
            if state in trail[:-1] and (suffix := self._suffix(state, action[state])) is not None:
                period = len(trail) - trail.index(state)
                prefix = self._words[state]
                return Witness("cycle", prefix, (), word, suffix, self._groups, (word,), period)
        return None

    def loop_equations(self) -> Witness | None:
        """Two states of one block, and the loops whose zero sums make their levels equal."""
        pairs = (pair for group in self._region.groups() for pair in combinations(group, 2))
        for first, second in islice(pairs, _MAX_PAIRS):
            if (suffix := self._suffix(first, second)) is not None:
                root = self._region.states[0]
                paths = shortest_words(self._table, root, self._blocks)
                words_apart = (self._words[root], paths[first], paths[second], suffix)
                gap = add_into(self._uses(paths[first]), self._uses(paths[second]), -1)
                if not gap:
                    return Witness("rearrangement", *words_apart, self._groups)
                loops = _forcing(gap, {loop: self._uses(loop) for loop in self._loops(paths)})
                return Witness("loops", *words_apart, self._groups, loops)
        return None

    def _loops(self, paths: dict[int, Letters]) -> list[Letters]:
        """One through each edge, the shortest first. Every other loop is a sum of these."""
        root = self._region.states[0]
        edges = [(s, a, target) for s in self._blocks for a, target in self._inner_edges(s)]
        ways_back = shortest_ways_to(self._table, [root], self._blocks)
        loops = {(*paths[source], letter, *ways_back[target]) for source, letter, target in edges}
        return sorted(loops, key=lambda word: (len(word), word))

    def _uses(self, word: Letters) -> Form:
        """How often a word from the region's first state uses each label."""
        state, uses = self._region.states[0], Counter[int]()
        for letter in word:
            uses[self._blocks[state] * len(self._table[0]) + letter] += 1
            state = self._table[state][letter]
        return dict(uses)


def _forcing(gap: Form, loops: Mapping[Letters, Form]) -> tuple[Letters, ...]:
    """Loops whose sums, if zero, make `gap` zero. Unless there are very many, none is to spare."""

    def enough(candidates: Iterable[Letters]) -> list[Letters] | None:
        equations, independent = Equations(), []
        for loop in candidates:
            if equations.require_zero(loops[loop]):
                independent.append(loop)
                if not equations.reduced(gap):
                    return independent
        return None

    needed = enough(loops)
    assert needed, "states of one block have equal levels"
    if len(needed) <= _MAX_LOOPS_PRUNED:
        for spare in needed[::-1]:
            needed = enough(loop for loop in needed if loop != spare) or needed
    return tuple(needed)
