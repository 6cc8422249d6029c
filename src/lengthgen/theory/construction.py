"""Writes the program that follows an automaton's state.

A run passes through regions and never returns to one. For each, `Enter` holds at the one letter
that enters it, `Level` counters give the state while the run is inside, and `Leave` first holds at
the letter that leaves it. After that its counters mean nothing, and `#Leave` silences them.

Every counted formula tests for a letter, so an end marker changes no count.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from lengthgen.automata.dfa import Labelling
from lengthgen.automata.graph import ABSENT, shortest_ways_to, shortest_words
from lengthgen.core.wording import listing, shorten
from lengthgen.crasp import Builder, Expression, Program, all_of, any_of, count, position_mod
from lengthgen.crasp import operators as op
from lengthgen.crasp.expression import as_expression, weighted_sum
from lengthgen.theory.cover import Case, Cover, cover
from lengthgen.theory.positions import Plan
from lengthgen.theory.refinement import Blocks, Counter, Region

Edge: TypeAlias = tuple[int, int]
"""A state and the letter read in it."""
Test: TypeAlias = Callable[[int], Expression]
"""The formula that says that a feature has a given value."""


@dataclass(frozen=True)
class _Level:
    rule: Expression
    counter: Counter
    blocks: Blocks
    origin: int

    def in_state(self, state: int) -> int:
        return self.counter.levels[state] - self.origin

    def after(self, edge: Edge) -> int:
        state, letter = edge
        return self.in_state(state) + self.counter.steps.get((self.blocks[state], letter), 0)


def construct(plan: Plan, labelling: Labelling) -> Program:
    return _Writer(plan, labelling).program()


class _Writer:
    def __init__(self, plan: Plan, labelling: Labelling) -> None:
        self.plan = plan
        self.table = plan.machine.table
        self.labelling = labelling
        self.builder = Builder(labelling.alphabet.tokens)
        self.letters = [self.builder.letter(token) for token in labelling.alphabet.tokens]
        self.words = shortest_words(self.table)
        self.part_of: dict[int, _Part] = {}
        self.arrivals: dict[int, list[Edge]] = defaultdict(list)
        for state, row in enumerate(self.table):
            for letter, target in enumerate(row):
                self.arrivals[target].append((state, letter))

    def program(self) -> Program:
        wanted = frozenset().union(*self.labelling.outputs.values())
        answers = self.plan.machine.answers
        goals = (state for state, owed in enumerate(answers) if wanted.intersection(owed))
        useful = shortest_ways_to(self.table, goals)
        regions = [region for region in self.plan.regions if region.states[0] in useful]
        parts = []
        for number, region in enumerate(regions, start=1):
            parts.append(_Part(self, region, str(number) if len(regions) > 1 else ""))
            self.part_of |= dict.fromkeys(region.states, parts[-1])

        for token, labels in self.labelling.outputs.items():
            if self.plan.machine.reads_last_letter:
                cases = [case for part in parts for case in part.answering_edges(labels)]
                if self.labelling.labels[0] in labels:
                    cases.append(count(True) == 0)
            else:
                cases = [case for part in parts for case in part.answering_states(labels)]
            if token is None:
                self.builder.rule("Out", any_of(cases))
            else:
                self.builder.next(token, any_of(cases))
        return self.builder.build(prune=True)

    def name(self, name: str, body: Expression, comment: str | None = None) -> Expression:
        """A rule for `body`, unless it is no longer than a name would be."""
        return self.builder.rule(name, body, comment=comment) if body.operands else body

    def context_tests(self, nearest: int) -> list[Test]:
        """Tests for a context whose latest letter lies `nearest` places back."""
        period = self.plan.period

        def phase_is(phase: int) -> Expression:
            return position_mod(period, (phase - 1 + nearest) % period)

        def letter_is(back: int, letter: int) -> Expression:
            if letter == ABSENT:
                return count(True) <= back
            return count(self.letters[letter], back=back) == 1 if back else self.letters[letter]

        return [phase_is, *(partial(letter_is, nearest + n) for n in range(self.plan.window))]

    def context_case(self, state: int) -> Case:
        return (self.plan.contexts[state].phase, *self.plan.contexts[state].recent)

    def describe(self, states: Iterable[int]) -> str:
        words = (shorten(self.labelling.alphabet.spell(self.words[s][:30]), 24) for s in states)
        return listing(words, most=4)


class _Part:
    """The rules for one region. Its constructor writes them."""

    def __init__(self, writer: _Writer, region: Region, suffix: str) -> None:
        self._writer = writer
        self._states = region.states
        self._suffix = suffix
        self._levels: list[_Level] = []
        table = writer.table
        self._edges = [
            (state, letter)
            for state in self._states
            for letter, target in enumerate(table[state])
            if target != ABSENT
        ]
        self._exits = {
            (s, letter) for s, letter in self._edges if table[s][letter] not in region.blocks
        }
        self._entries = [
            edge
            for s in self._states
            for edge in writer.arrivals[s]
            if edge[0] not in region.blocks
        ]

        self._enter = None
        if self._entries:
            comment = f"part {suffix}: the states after {writer.describe(self._states)}"
            self._enter = writer.builder.rule(
                f"Enter{suffix}", self._entering(self._entries), comment=comment
            )
        counters = [(each, latest.blocks) for latest in region.rounds for each in latest.counters()]
        for number, (counter, blocks) in enumerate(counters, start=1):
            self._add_level(counter, blocks, f"_{number}" if len(counters) > 1 else "")
        self._leave = None
        if self._exits:
            comment = f"first holds at the letter that leaves part {suffix}"
            if not suffix:
                comment = "first holds at the letter that no accepted word can have here"
            self._leave = writer.name(f"Leave{suffix}", self._taking(self._exits), comment)

    def answering_states(self, labels: Collection[str]) -> list[Expression]:
        """Holds where the run is now in a state of this region with one of the labels."""
        answers = self._writer.plan.machine.answers
        wanted = {state for state in self._states if answers[state][0] in labels}
        if not wanted:
            return []
        cases: dict[bool, list[Case]] = {True: [], False: []}
        for state in self._states:
            levels = (level.in_state(state) for level in self._levels)
            cases[state in wanted].append((*self._writer.context_case(state), *levels))
        entered = [] if self._enter is None else [count(self._enter) > 0]
        formula = _formula(cover(cases[True], cases[False]), self._tests(nearest=0))
        return [all_of([*entered, *self._left(0), formula])]

    def answering_edges(self, labels: Collection[str]) -> list[Expression]:
        """Holds where the run has just taken an edge from this region to one of the labels."""
        answers = self._writer.plan.machine.answers
        wanted = {(s, letter) for s, letter in self._edges if answers[s][letter] in labels}
        inner, leaving = wanted - self._exits, wanted & self._exits
        cases = [all_of([self._taking(inner), *self._left(0)])] if inner else []
        return [*cases, self.leaving(leaving)] if leaving else cases

    def leaving(self, exits: Collection[Edge]) -> Expression:
        """Holds at most once: where the run leaves this region by one of these edges."""
        assert self._leave is not None
        which = len(exits) == len(self._exits) or self._selecting(exits, among=self._exits)
        return all_of([which, self._leave, *self._left(1)])

    def _left(self, times: int) -> list[Expression]:
        return [] if self._leave is None else [count(self._leave) == times]

    def _entering(self, entries: Iterable[Edge]) -> Expression:
        by_part = defaultdict(set)
        for edge in entries:
            by_part[self._writer.part_of[edge[0]]].add(edge)
        return any_of(part.leaving(edges) for part, edges in by_part.items())

    def _add_level(self, counter: Counter, blocks: Blocks, tag: str) -> None:
        writer = self._writer
        entries = defaultdict(list)
        for state, letter in self._entries:
            entries[counter.levels[writer.table[state][letter]]].append((state, letter))
        origin = next(iter(entries)) if entries else counter.levels[0]
        steps = defaultdict(set)
        for state, letter in self._edges:
            steps[counter.steps.get((blocks[state], letter), 0)].add((state, letter))

        tag = self._suffix + tag
        terms = []
        for step in sorted(steps.keys() - {0}, reverse=True):
            name = (
                ("Up" if step > 0 else "Down") + tag + (f"_by{abs(step)}" if abs(step) > 1 else "")
            )
            terms.append((step, count(writer.name(name, self._taking(steps[step])))))
        for level, edges in entries.items():
            if offset := level - origin:
                name = f"{'Above' if offset > 0 else 'Below'}{tag}_by{abs(offset)}"
                terms.append((offset, count(writer.name(name, self._entering(edges)))))
        comment = None if self._levels else "tells the states apart: every loop adds up to 0"
        rule = writer.builder.rule(f"Level{tag}", weighted_sum(terms), comment=comment)
        self._levels.append(_Level(rule, counter, blocks, origin))

    def _tests(self, nearest: int) -> list[Test]:
        return [*self._writer.context_tests(nearest), *(each.rule.__eq__ for each in self._levels)]

    def _taking(self, edges: Collection[Edge]) -> Expression:
        """False before the run is in this region; while it is, true on exactly these edges."""
        formula = self._selecting(edges, among=self._edges)
        if self._enter is None:
            return formula
        could_be_the_entry = {letter for _, letter in edges} & {a for _, a in self._entries}
        return all_of(
            [formula, count(self._enter) > 0, ~self._enter if could_be_the_entry else True]
        )

    def _selecting(self, edges: Collection[Edge], among: Iterable[Edge]) -> Expression:
        """Given that the run takes one of the edges `among`, whether it is one of `edges`."""
        cases: dict[int, dict[bool, list[Case]]] = defaultdict(lambda: {True: [], False: []})
        for edge in sorted(among):
            levels = (level.after(edge) for level in self._levels)
            cases[edge[1]][edge in edges].append((*self._writer.context_case(edge[0]), *levels))
        letters_by_cover = defaultdict(list)
        for letter, split in sorted(cases.items()):
            if split[True]:
                letters_by_cover[cover(split[True], split[False])].append(letter)

        tests = self._tests(nearest=1)
        return any_of(
            any_of(self._writer.letters[letter] for letter in letters) & _formula(found, tests)
            for found, letters in letters_by_cover.items()
        )


def _formula(found: Cover, tests: Sequence[Test]) -> Expression:
    cubes = [all_of(tests[feature](value) for feature, value in cube) for cube in found.cubes]
    return all_of(map(_negation, cubes)) if found.negated else any_of(cubes)


def _negation(formula: Expression) -> Expression:
    match formula.operator:
        case op.Compare("="):
            return formula.operands[0] != formula.operands[1]
        case op.Truth(value):
            return as_expression(not value)
    return ~formula
