"""Homogeneous linear equations, solved exactly over the rationals."""

from collections import defaultdict
from fractions import Fraction
from typing import TypeAlias

Number: TypeAlias = int | Fraction
Form: TypeAlias = dict[int, Number]
"""A sum of variables, as their non-zero coefficients."""


def add_into(total: Form, form: Form, factor: Number = 1) -> Form:
    for variable, coefficient in form.items():
        if value := total.get(variable, 0) + factor * coefficient:
            total[variable] = value
        else:
            del total[variable]
    return total


class Equations:
    """Sparse Gauss-Jordan elimination: each solved variable is a form in the free ones."""

    def __init__(self) -> None:
        self._solved: dict[int, Form] = {}
        self._mentioned_by: dict[int, set[int]] = defaultdict(set)

    @property
    def rank(self) -> int:
        return len(self._solved)

    def value_of(self, variable: int) -> Form:
        return self._solved.get(variable, {variable: 1})

    def reduced(self, form: Form) -> Form:
        """The same sum in the free variables: empty if the equations make it zero."""
        total: Form = {}
        for variable, coefficient in form.items():
            add_into(total, self.value_of(variable), coefficient)
        return total

    def require_zero(self, form: Form) -> bool:
        """Add `form = 0`, and return whether that says anything new."""
        reduced = self.reduced(form)
        if not reduced:
            return False
        # A unit pivot avoids fractions; a late one leaves the first letters free, to count +1.
        pivot = max(reduced, key=lambda variable: (abs(reduced[variable]) == 1, variable))
        divisor = -reduced.pop(pivot)
        inverse = divisor if abs(divisor) == 1 else 1 / Fraction(divisor)
        solution = {variable: value * inverse for variable, value in reduced.items()}
        users = self._mentioned_by.pop(pivot, set())
        for user in users:
            if factor := self._solved[user].pop(pivot, 0):
                add_into(self._solved[user], solution, factor)
        self._solved[pivot] = solution
        for variable in solution:
            self._mentioned_by[variable].update(users, [pivot])
        return True
