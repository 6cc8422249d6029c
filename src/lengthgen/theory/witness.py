"""Explains a no: two inputs that need different answers, and why counting confuses them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby, islice
from typing import Literal

from lengthgen.automata.dfa import Labelling
from lengthgen.automata.graph import Letters, follow, shortest_ways_to, shortest_words
from lengthgen.core.vocabulary import EMPTY_WORD
from lengthgen.core.wording import listing
from lengthgen.theory.equations import Equations
from lengthgen.theory.machine import Machine
from lengthgen.theory.refinement import Label, Region

_SEARCH_STEPS = 20_000
_MAX_REARRANGED_LETTERS = 10
_MAX_PAIRS = 200_000
_MAX_LOOPS = 200
_LONGEST_SPELT_RUN = 12


@dataclass(frozen=True)
class Witness:
    """`prefix + first + suffix` and `prefix + second + suffix` have different labels."""

    kind: Literal["rearrangement", "cycle", "loops"]
    prefix: Letters
    first: Letters
    second: Letters
    suffix: Letters
    groups: tuple[tuple[Letters, ...], ...]
    """The stuck region's states, as their shortest words, grouped as far as counting can."""
    loops: tuple[Letters, ...] = ()
    period: int = 1

    def explain(self, labelling: Labelling) -> str:
        def quote(word: Letters) -> str:
            return f"`{_with_runs(labelling.alphabet.decode(word))}`"

        def answer(middle: Letters) -> str:
            word = self.prefix + middle + self.suffix
            label = labelling.labels[follow(labelling.table, word)]
            if None in labelling.outputs:
                held = label in labelling.outputs[None]
                return f"{quote(word)} is {'accepted' if held else 'rejected'}"
            return f"{quote(word)} has the label `{label}`"

        after = f"After {quote(self.prefix)}, " if self.prefix else "From the start, "
        if self.kind == "rearrangement":
            cause = (
                f"{after}{quote(self.first)} and {quote(self.second)} are the same letters in "
                "another order, and nothing that can be counted separates them. Once the word has "
                "gone round the automaton's loops often enough, a fixed program treats both alike."
            )
        elif self.kind == "cycle":
            cause = (
                f"{after}repeating {quote(self.loops[0])} cycles through {self.period} states, so "
                f"the answer depends on the number of repeats modulo {self.period}. Comparing "
                "counts cannot follow that: on a long enough run, every comparison stops changing."
            )
        else:
            loops = listing(map(quote, self.loops), most=6)
            cause = (
                "A count helps only if it returns to its value around every loop. "
                f"{after}the loops {loops} force each such count to be the same after "
                f"{quote(self.first)} as after {quote(self.second)}."
            )
        groups = ("{" + listing(map(quote, group), most=6) + "}" for group in self.groups)
        return (
            f"{answer(self.first)} but {answer(self.second)}. {cause} Counting narrows the state "
            f"down only to one of these groups, each state named by a shortest word: "
            f"{listing(groups, most=6)}."
        )


def _with_runs(tokens: Sequence[str]) -> str:
    """The whole word, since any part may be where two words differ; long runs as `a{300}`."""
    pieces = []
    for token, run in groupby(tokens):
        repeats = len(list(run))
        pieces += [f"{token}{{{repeats}}}"] if repeats > _LONGEST_SPELT_RUN else [token] * repeats
    return ("" if all(len(token) == 1 for token in tokens) else " ").join(pieces) or EMPTY_WORD


def find_witness(machine: Machine, region: Region) -> Witness | None:
    """None only if inputs are restricted, and no suffix separates two states of one block."""
    search = _Search(machine, region)
    return search.rearrangement() or search.cycle() or search.loop_equations()


class _Search:
    def __init__(self, machine: Machine, region: Region) -> None:
        self._machine = machine
        self._table = machine.table
        self._region = region
        self._blocks = region.blocks
        self._words = shortest_words(machine.table)
        self._hopeless: set[tuple[int, int]] = set()
        self._groups = tuple(tuple(self._words[s] for s in group) for group in region.groups())

    def _suffix(self, first: int, second: int) -> Letters | None:
        return self._machine.separating_suffix(first, second, self._hopeless)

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
                return Witness("loops", *words_apart, self._groups, self._independent_loops(paths))
        return None

    def _independent_loops(self, paths: dict[int, Letters]) -> tuple[Letters, ...]:
        root = self._region.states[0]
        edges = [(s, a, target) for s in self._blocks for a, target in self._inner_edges(s)]
        ways_back = shortest_ways_to(self._table, [root], self._blocks)
        loops = {(*paths[source], letter, *ways_back[target]) for source, letter, target in edges}

        equations = Equations()
        independent = []
        for loop in sorted(loops, key=lambda word: (len(word), word))[:_MAX_LOOPS]:
            state, uses = root, Counter[int]()
            for letter in loop:
                uses[self._blocks[state] * len(self._table[0]) + letter] += 1
                state = self._table[state][letter]
            if equations.require_zero(dict(uses)):
                independent.append(loop)
        return tuple(independent)
