"""A question as a transition system, and the check that an invariant of it proves the relation."""

from collections.abc import Callable, Sequence
from typing import Any

import z3

from lengthgen.verification import smt, symbolic
from lengthgen.verification.search import Search
from lengthgen.verification.solver import check

_MOST_NODES = 5_000
_SHARE_FOR_CHECKING = 100


def has_system(search: Search) -> bool:
    question = search.question
    return symbolic.has_small_states(question) and len(question.order) <= _MOST_NODES


class System:
    """A start, a step from `before` to `after`, and the steps at which the goal holds."""

    def __init__(self, search: Search) -> None:
        self._search = search
        question = search.question
        self.script = script = smt.Script()
        self.before, self.after = (
            symbolic.state_of(question, script.variable, lambda: script.variable("Bool"))
            for _ in range(2)
        )
        self._letter = letter = script.variable()
        stepped, values = symbolic.step(script, question, self.before, letter)
        is_letter = [smt.at_most(0, letter), smt.at_most(letter, len(question.letters) - 1)]
        start = symbolic.start_of(question)
        self.start = smt.all_of(map(smt.equal, self.before.terms(), start.terms()))
        self.step = smt.all_of([*is_letter, *map(smt.equal, self.after.terms(), stepped.terms())])
        self.fails = smt.all_of([*is_letter, values[question.goal]])
        self.context = z3.Context()

    def parse(self, *formulas: str) -> list[Any]:
        text = str(self.script) + "".join(f"(assert {each})" for each in formulas)
        return list(z3.parse_smt2_string(text, ctx=self.context))

    def constants(self, state: symbolic.State) -> list[Any]:
        truths = set(state.pasts.values())
        return [
            (z3.Bool if name in truths else z3.Int)(name, self.context) for name in state.terms()
        ]

    def variables(self) -> list[Any]:
        letter = z3.Int(self._letter, self.context)
        return [*self.constants(self.before), *self.constants(self.after), letter]

    def clauses(self, invariant: Callable[[symbolic.State], Any]) -> Sequence[Any]:
        """It holds at the start, each step keeps it, and where it holds no step is a witness."""
        start, step, fails = self.parse(self.start, self.step, self.fails)
        before, after = invariant(self.before), invariant(self.after)
        return [
            z3.Implies(start, before),
            z3.Implies(z3.And(before, step), after),
            z3.Implies(z3.And(before, fails), z3.BoolVal(False, self.context)),
        ]

    def is_proved_by(self, invariant: Callable[[symbolic.State], Any]) -> bool:
        """Trusts nothing about where the invariant came from: each clause is a plain query."""
        for clause in self.clauses(invariant):
            solver = z3.SimpleSolver(ctx=self.context)
            solver.add(z3.Not(clause))
            if check(solver, self._search, share=_SHARE_FOR_CHECKING) is not False:
                return False
        return True
