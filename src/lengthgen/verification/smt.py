"""Formulas as SMT-LIB text, which is many times quicker to build than z3's Python objects.

Every name is generated here, so no text of a user's reaches the solver.
"""

from collections.abc import Iterable
from typing import Literal, TypeAlias

Term: TypeAlias = int | str

TRUE, FALSE = "true", "false"


class Script:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._names: dict[str, str] = {}

    def __str__(self) -> str:
        return "\n".join(self._lines)

    def variable(self, sort: Literal["Int", "Bool"] = "Int") -> str:
        name = f"x{len(self._lines)}"
        self._lines.append(f"(declare-const {name} {sort})")
        return name

    def between(self, low: Term, high: Term | None = None) -> str:
        """A new integer."""
        name = self.variable()
        self.require(at_most(low, name), TRUE if high is None else at_most(name, high))
        return name

    def named(self, sort: Literal["Int", "Bool"], text: str) -> str:
        """A short name for the term, so that using it twice does not double the text."""
        if not text.startswith("("):
            return text
        if text not in self._names:
            self._names[text] = f"t{len(self._lines)}"
            self._lines.append(f"(define-fun {self._names[text]} () {sort} {text})")
        return self._names[text]

    def require(self, *formulas: str) -> None:
        self._lines += [f"(assert {formula})" for formula in formulas if formula != TRUE]


def _literal(term: Term) -> Term:
    """A number as an `int`, so that constants fold. z3 reads `-3` as a number too."""
    return int(term) if isinstance(term, str) and term[0] in "-0123456789" else term


def negation(formula: str) -> str:
    return {TRUE: FALSE, FALSE: TRUE}.get(formula, f"(not {formula})")


def all_of(formulas: Iterable[str]) -> str:
    parts = [formula for formula in formulas if formula != TRUE]
    return FALSE if FALSE in parts else _applied("and", parts, TRUE)


def any_of(formulas: Iterable[str]) -> str:
    parts = [formula for formula in formulas if formula != FALSE]
    return TRUE if TRUE in parts else _applied("or", parts, FALSE)


def implies(premise: str, *conclusions: str) -> str:
    return any_of([negation(premise), all_of(conclusions)])


def choose(condition: str, then: str, otherwise: str) -> str:
    if condition in (TRUE, FALSE) or then == otherwise:
        return then if condition == TRUE else otherwise
    return f"(ite {condition} {then} {otherwise})"


def equal(left: Term, right: Term) -> str:
    left, right = _literal(left), _literal(right)
    if left == right or (isinstance(left, int) and isinstance(right, int)):
        return TRUE if left == right else FALSE
    return f"(= {left} {right})"


def at_most(left: Term, right: Term) -> str:
    left, right = _literal(left), _literal(right)
    if isinstance(left, int) and isinstance(right, int):
        return TRUE if left <= right else FALSE
    return f"(<= {left} {right})"


def total(terms: Iterable[Term]) -> str:
    parts, constant = [], 0
    for term in map(_literal, terms):
        if isinstance(term, int):
            constant += term
        else:
            parts.append(term)
    if constant:
        parts.append(str(constant))
    return _applied("+", parts, "0")


def times(factor: int, term: str) -> str:
    if factor == 1:
        return term
    value = _literal(term)
    return str(factor * value) if isinstance(value, int) else f"(* {factor} {term})"


def minus(left: Term, right: str) -> str:
    return total([left, times(-1, right)])


def remainder(term: str, modulus: int) -> str:
    return f"(mod {term} {modulus})"


def _applied(operator: str, parts: list[str], neutral: str) -> str:
    return f"({operator} {' '.join(parts)})" if len(parts) > 1 else next(iter(parts), neutral)
