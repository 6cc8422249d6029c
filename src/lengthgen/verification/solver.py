"""z3, in this process and within the budget, so that nothing is left running after a time-out."""

from collections.abc import Callable
from typing import Any, TypeAlias

import z3

from lengthgen.core.errors import LengthgenError
from lengthgen.verification.search import Search
from lengthgen.verification.smt import Script

Model: TypeAlias = Callable[[str], int]
"""The value of each integer variable."""

_STEPS_PER_EFFORT = 100_000
_LARGEST_SETTING = 2**32 - 1
_MOST_DIGITS = 4000


def check(solver: z3.Solver, search: Search, *, share: float = 1) -> bool | None:
    """Whether the assertions can hold, or None if this turn's effort does not tell.

    Effort is counted in z3's own steps, so that a busy machine gives the same answers. As these
    can be slow, no call may take more than half of the time that is left.
    """
    search.interrupt_solver = solver.ctx.interrupt
    search.budget.spend()
    milliseconds = max(0, search.budget.seconds_left) * 500 + 10
    steps = search.effort * _STEPS_PER_EFFORT * share
    solver.set(timeout=int(min(milliseconds, _LARGEST_SETTING)))
    solver.set(rlimit=int(min(steps, _LARGEST_SETTING)))
    # z3 would catch Ctrl-C itself, and often report it just as it reports a limit.
    solver.set(ctrl_c=False)
    try:
        result = solver.check()
    except z3.Z3Exception:  # how some of its engines report a limit
        return None
    return None if result == z3.unknown else bool(result == z3.sat)


class Query:
    """A script whose models stand for words, with a variable for their length."""

    def __init__(self, search: Search, script: Script, length: str) -> None:
        self._search = search
        context = z3.Context()
        self._assertions = z3.parse_smt2_string(str(script), ctx=context)
        self._length = z3.Int(length, context)
        self.floor = 1
        """No model is shorter, unless the search has ruled its length out."""

    def shorten(self, on_model: Callable[[Model], None], *, to_the_end: bool = True) -> bool:
        """Report ever shorter models under the search's ceiling, by bisection.

        Says whether the last one is the shortest or, if none was reported, whether there is none.
        """
        self.floor = max(self.floor, self._search.floor)
        ceiling = self._search.ceiling
        most = None if ceiling is None else ceiling - 1
        turn = 0
        while ceiling is None or self.floor < ceiling:
            possible, model = self._solve(most)
            if model is not None:
                ceiling = model(str(self._length))
                on_model(model)
                if not to_the_end:
                    return False
            elif possible is None or most is None:
                return possible is False
            else:
                self.floor = most + 1
            assert ceiling is not None
            # The floor is often exact, and the first model often the shortest.
            most = (self.floor, ceiling - 1, (self.floor + ceiling - 1) // 2)[min(turn, 2)]
            turn += 1
        return True

    def _solve(self, most: int | None) -> tuple[bool | None, Model | None]:
        # A new solver each time, because z3 simplifies far less once it is used incrementally.
        solver = z3.Solver(ctx=self._length.ctx)
        solver.add(self._assertions)
        if most is not None:
            solver.add(self._length <= most)
        possible = check(solver, self._search)
        return possible, _reader(solver.model()) if possible else None


def _reader(model: Any) -> Model:
    def value(name: str) -> int:
        if name.isdigit():
            return int(name)
        digits = model.eval(z3.Int(name, model.ctx), model_completion=True).as_string()
        if len(digits) > _MOST_DIGITS:
            raise LengthgenError(
                f"the search came to words of more than 10^{_MOST_DIGITS} letters",
                "use smaller constants",
            )
        return int(digits)

    return value
