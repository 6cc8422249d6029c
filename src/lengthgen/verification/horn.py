"""Asks Spacer, z3's solver for Horn clauses, for an invariant that excludes every witness."""

from itertools import count
from typing import Any

import z3

from lengthgen.verification.search import Search, Turns
from lengthgen.verification.solver import check
from lengthgen.verification.symbolic import State
from lengthgen.verification.transitions import System, has_system

_SHARE = 0.6
"""Spacer's steps are slower than those of the other engines."""


def solve_horn_clauses(search: Search) -> Turns:
    if not has_system(search):
        return
    system = System(search)
    sorts = [each.sort() for each in system.constants(system.before)]
    predicate = z3.Function("invariant", *sorts, z3.BoolSort(system.context))

    def unknown(state: State) -> Any:
        return predicate(*system.constants(state))

    def solution(state: State) -> Any:
        return solver.model().eval(unknown(state))

    def anything(_: State) -> Any:
        """Where this is invariant enough, Spacer's own has quantifiers that defeat the check."""
        return z3.BoolVal(True, system.context)

    clauses = [z3.ForAll(system.variables(), clause) for clause in system.clauses(unknown)]
    for turn in count():
        if search.ceiling is not None:
            return
        solver = _spacer(system, turn)
        solver.add(*clauses)
        search.searched["horn"] = "Horn clauses, which gave no invariant"
        is_safe = check(solver, search, share=_SHARE)
        if is_safe and any(map(system.is_proved_by, (anything, solution))):
            search.none_left("horn")
            return
        if is_safe is False:
            search.searched["horn"] = "Horn clauses, by which there is a witness"
            return
        yield


def _spacer(system: System, turn: int) -> z3.Solver:
    solver = z3.SolverFor("HORN", ctx=system.context)
    # Without global guidance Spacer stalls on facts as plain as `#true = #a + #b`.
    solver.set("fp.spacer.global", True)
    # Its luck varies widely, so each turn starts afresh in another way.
    solver.set("fp.spacer.random_seed", turn)
    solver.set("fp.spacer.iuc.arith", 2 - turn % 2)
    return solver
