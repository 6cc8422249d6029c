"""Builds an invariant from simple facts, case by case. It is quicker than Spacer where it works.

States fall into *modes*, by the truth of each comparison and the state of windows and automata.
Each mode has a region, which grows until no step leads out of them all. Plain steps from known
states do most of the growing, and a solver finds what they miss.
"""

from collections import defaultdict, deque
from itertools import permutations
from typing import Any, TypeAlias

import z3

from lengthgen.verification import nodes as n
from lengthgen.verification import smt, symbolic
from lengthgen.verification.question import Question
from lengthgen.verification.regions import Region, Templates, value_at
from lengthgen.verification.search import Search, Turns
from lengthgen.verification.solver import check
from lengthgen.verification.stepper import Stepper
from lengthgen.verification.symbolic import State
from lengthgen.verification.transitions import System, has_system

_Mode: TypeAlias = tuple[tuple[bool, ...], tuple[int, ...]]

_MOST_COUNTS = 20
_MOST_MODES = 500
_STEPS_PER_EFFORT = 1_500
_STEPS_PER_QUERY = 20


class _TooCoarseError(Exception):
    """The regions are too many, or have come to hold a state from which the goal is reached."""


def mine_invariant(search: Search) -> Turns:
    if not has_system(search) or len(search.question.all(n.Count)) > _MOST_COUNTS:
        return
    search.searched["mining"] = "invariants made of simple facts, which gave no proof"
    miner, work = _Miner(search), 0
    try:
        while (miner.fresh or miner.unchecked) and search.ceiling is None:
            work += miner.follow_steps() if miner.fresh else miner.ask_solver()
            if work > search.effort * _STEPS_PER_EFFORT:
                work = 0
                yield
    except _TooCoarseError:
        return
    if search.ceiling is None and miner.system.is_proved_by(miner.invariant):
        search.none_left("invariant")


class _Miner:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._question = question = search.question
        self.system = system = System(search)
        self._atoms = _state_atoms(question)
        self._counts = len(system.before.counts)
        self._templates = _templates(self._atoms, self._counts)
        self._regions: dict[_Mode, Region] = {}
        self.fresh: deque[tuple[int, ...]] = deque()
        """States that made a region grow, and whose steps are still to be taken."""
        self.unchecked: dict[_Mode, None] = {}
        """Modes out of whose regions a step may lead."""
        self._untold: dict[_Mode, None] = {}
        self._after = system.constants(system.after)
        self._solver = z3.SimpleSolver(ctx=system.context)
        self._solver.from_string(f"{system.script}(assert {system.step})")
        self._stepper = Stepper(question, exact=True)
        self._include(self._stepper.start)

    def follow_steps(self) -> int:
        """Step from one fresh state, and say how much work that was."""
        state, question = self.fresh.popleft(), self._question
        for letter in range(len(question.letters)):
            self._search.budget.spend()
            holds, following = self._stepper.step(state, letter)
            if holds or following is None:
                raise _TooCoarseError
            self._include(following)
        return len(question.letters)

    def ask_solver(self) -> int:
        """Look for a step out of one region, and say how much work that was."""
        solver, system = self._solver, self.system
        outside = (smt.negation(self._holds(mode, system.after)) for mode in self._untold)
        solver.from_string(f"(assert {smt.all_of(outside)})")
        self._untold.clear()
        mode = next(iter(self.unchecked))
        solver.push()
        solver.from_string(f"(assert {self._holds(mode, system.before)})")
        leaves = check(solver, self._search, share=10)
        if leaves is None:
            raise _TooCoarseError
        if leaves:
            self._include(self._state_in(solver.model()))
        else:
            del self.unchecked[mode]
        solver.pop()
        return _STEPS_PER_QUERY

    def _state_in(self, model: Any) -> tuple[int, ...]:
        """The state after the model's step. The stepper keeps each formula's past as bits."""
        values = (model.eval(each, model_completion=True).sexpr() for each in self._after)
        state = symbolic.state_of(self._question, values.__next__, values.__next__)
        pasts = dict.fromkeys(self._question.look_backs, 0)
        for (formula, back), held in state.pasts.items():
            pasts[formula] |= (held == smt.TRUE) << back - 1
        return (*map(int, state.integers()), *pasts.values())

    def _include(self, state: tuple[int, ...]) -> None:
        point = state[: self._counts]
        truths = tuple(value_at(point, terms) >= threshold for terms, threshold in self._atoms)
        mode = truths, state[self._counts :]
        if mode not in self._regions:
            if len(self._regions) == _MOST_MODES:
                raise _TooCoarseError
            self._regions[mode] = Region(self._templates, point)
        elif not self._regions[mode].include(point):
            return
        self.fresh.append(state)
        self.unchecked[mode] = self._untold[mode] = None

    def _holds(self, mode: _Mode, state: State) -> str:
        control = state.integers()[self._counts :]
        facts = list(map(smt.equal, control, mode[1]))
        pasts = dict(zip(self._question.look_backs, mode[1][len(control) :], strict=True))
        for (formula, back), held in state.pasts.items():
            facts.append(held if pasts[formula] >> back - 1 & 1 else smt.negation(held))
        return smt.all_of([*facts, *self._regions[mode].facts(list(state.counts.values()))])

    def invariant(self, state: State) -> Any:
        return self.system.parse(smt.any_of(self._holds(mode, state) for mode in self._regions))[0]


def _state_atoms(question: Question) -> list[tuple[n.Terms, int]]:
    """The comparisons of counts alone, with the counts numbered from 0."""
    place_of = {index: place for place, index in enumerate(question.all(n.Count))}
    return [
        (tuple((place_of[index], weight) for index, weight in atom.terms), atom.threshold)
        for atom in question.all(n.Atom).values()
        if all(index in place_of for index, _ in atom.terms)
    ]


def _templates(atoms: list[tuple[n.Terms, int]], counts: int) -> Templates:
    """Each comparison's sum near its threshold, and each count and difference of two near 0."""
    bounds: dict[n.Terms, set[int]] = defaultdict(set)
    for terms, threshold in atoms:
        bounds[terms].add(threshold)
        bounds[tuple((place, -weight) for place, weight in terms)].add(1 - threshold)
    for place in range(counts):
        bounds[((place, 1),)] |= {0, 1}
    for first, second in permutations(range(counts), 2):
        bounds[tuple(sorted([(first, 1), (second, -1)]))] |= {0, 1}
    return {terms: sorted(each) for terms, each in bounds.items()}
