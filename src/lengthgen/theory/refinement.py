"""Which states of a region counting can tell apart (Yang et al., 2026, appendix J).

A counter that drifts around some loop can be pumped past every threshold, and then says nothing.
The useful ones sum to zero on all loops, so their value is a function of the state. Each round
finds them all, given the blocks of states that earlier rounds have told apart.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from lengthgen.automata.graph import Table
from lengthgen.theory.equations import Equations, Form, add_into

Blocks: TypeAlias = Mapping[int, int]
"""The number of each state's block."""
Label: TypeAlias = tuple[int, int]
"""A block and a letter: all that a counter's step may depend on."""


@dataclass(frozen=True)
class Counter:
    steps: Mapping[Label, int]
    levels: Mapping[int, int]
    """Its value in each state."""


@dataclass(frozen=True)
class Round:
    """Every counter that does not drift: steps and levels as forms in the free variables."""

    blocks: Blocks
    steps: Mapping[Label, Form]
    levels: Mapping[int, Form]

    def counters(self) -> list[Counter]:
        """A few short counters in whole numbers that together split all that this round can."""
        steps_of: dict[int, list[Label]] = defaultdict(list)
        for label, form in self.steps.items():
            for variable in form:
                steps_of[variable].append(label)
        chosen = []
        blocks = self.blocks
        for variable in sorted(steps_of, key=lambda each: (len(steps_of[each]), each)):
            levels = {state: form.get(variable, 0) for state, form in self.levels.items()}
            finer = _numbered({state: (blocks[state], levels[state]) for state in blocks})
            if _count(finer) > _count(blocks):
                blocks = finer
                steps = {label: self.steps[label][variable] for label in steps_of[variable]}
                scale = math.lcm(*(step.denominator for step in steps.values()))
                chosen.append(
                    Counter(
                        {label: int(step * scale) for label, step in steps.items()},
                        {state: int(level * scale) for state, level in levels.items()},
                    )
                )
        return chosen


@dataclass(frozen=True)
class Region:
    """Connected states that a run never re-enters, and how far counting tells them apart."""

    rounds: Sequence[Round]
    blocks: Blocks

    @property
    def states(self) -> list[int]:
        return list(self.blocks)

    @property
    def stuck(self) -> bool:
        return _count(self.blocks) < len(self.blocks)

    def groups(self) -> list[list[int]]:
        groups = defaultdict(list)
        for state, block in self.blocks.items():
            groups[block].append(state)
        return list(groups.values())


def refine(table: Table, known: Mapping[int, Hashable]) -> Region:
    """Split a region's states as far as possible, starting from what is `known` in each."""
    blocks = _numbered(known)
    rounds = []
    while _count(blocks) < len(blocks):
        latest = _solve(table, blocks)
        finer = _numbered({s: (blocks[s], frozenset(latest.levels[s].items())) for s in blocks})
        if _count(finer) == _count(blocks):
            break
        rounds.append(latest)
        blocks = finer
    return Region(rounds, blocks)


def _solve(table: Table, blocks: Blocks) -> Round:
    """All solutions of level(target) - level(source) = step(label), over the inner edges."""
    variables: dict[Label, int] = {}
    edges = [
        (source, variables.setdefault((blocks[source], letter), len(variables)), target)
        for source in blocks
        for letter, target in enumerate(table[source])
        if target in blocks
    ]
    tree = _spanning_tree(next(iter(blocks)), edges)

    def levels(equations: Equations) -> dict[int, Form]:
        forms: dict[int, Form] = {next(iter(blocks)): {}}
        for parent, variable, sign, child in tree:
            forms[child] = add_into(dict(forms[parent]), equations.value_of(variable), sign)
        return forms

    equations = Equations()
    paths = levels(equations)
    for source, variable, target in edges:
        loop = add_into(add_into(dict(paths[source]), {variable: 1}), paths[target], -1)
        if equations.require_zero(loop) and equations.rank == len(variables):
            break
    steps = {label: equations.value_of(variable) for label, variable in variables.items()}
    return Round(blocks, steps, levels(equations))


def _spanning_tree(
    root: int, edges: Iterable[tuple[int, int, int]]
) -> list[tuple[int, int, int, int]]:
    """(parent, variable, sign, child), parents first; an edge taken backwards has sign -1."""
    neighbours = defaultdict(list)
    for source, variable, target in edges:
        neighbours[source].append((variable, 1, target))
        neighbours[target].append((variable, -1, source))
    tree = []
    queue, reached = [root], {root}
    for parent in queue:
        for variable, sign, child in neighbours[parent]:
            if child not in reached:
                reached.add(child)
                queue.append(child)
                tree.append((parent, variable, sign, child))
    return tree


def _numbered(keys: Mapping[int, Hashable]) -> dict[int, int]:
    numbers: dict[Hashable, int] = {}
    return {state: numbers.setdefault(key, len(numbers)) for state, key in keys.items()}


def _count(blocks: Blocks) -> int:
    return max(blocks.values()) + 1
