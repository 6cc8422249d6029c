"""Diophantine equations as programs of depth 2, which is why no method decides all programs."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod

from lengthgen import crasp
from lengthgen.constructions.polynomials import Constraint, Monomial, parse_system
from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.crasp import count
from lengthgen.crasp.expression import weighted_sum
from lengthgen.crasp.operators import RELATIONS
from lengthgen.results.programs import Runs
from lengthgen.verification.outcome import merged
from lengthgen.verification.search import MAX_RUNS

MAX_PRODUCTS = 500
_ROLES = "xpsqe"
_PADDING = "pad"


@dataclass(frozen=True)
class _Product:
    """Its five letters must spell `x^L (p^L s q^L e)^R`, so that `#p` is L times R."""

    left: Monomial
    right: Monomial
    letters: tuple[str, ...]


@dataclass(frozen=True)
class Diophantine:
    """A program that accepts some word exactly if the equations have a solution from 0 up."""

    program: crasp.Program
    unknowns: tuple[str, ...]
    _constraints: Sequence[Constraint] = field(repr=False)
    _products: Sequence[_Product] = field(repr=False)

    def solution(self, witness: Iterable[tuple[str, int] | str] | None) -> dict[str, int]:
        """The values in an accepted word, given as runs or tokens, checked by arithmetic."""
        if witness is None:
            raise LengthgenError("there is no witness to decode", "look at the verdict first")
        counts: Counter[str] = Counter()
        for run in witness.split() if isinstance(witness, str) else witness:
            token, times = (run, 1) if isinstance(run, str) else run
            counts[token] += times
        values = {unknown: counts[unknown] for unknown in self.unknowns}
        self._require_solution(values)
        return values

    def word(self, solution: Mapping[str, int]) -> Runs:
        """An accepted word for a solution, as runs."""
        self._require_solution(solution)
        runs = [(unknown, solution[unknown]) for unknown in self.unknowns]
        for product in self._products:
            x, p, s, q, e = product.letters
            left, right = _value(product.left, solution), _value(product.right, solution)
            if len(runs) + 4 * right > MAX_RUNS:
                raise LengthgenError(f"the word would have more than {MAX_RUNS:,} runs")
            runs += [(x, left), *[(p, left), (s, 1), (q, left), (e, 1)] * right]
        return merged(runs) or ((_PADDING, 1),)

    def _require_solution(self, values: Mapping[str, int]) -> None:
        for unknown in self.unknowns:
            require_between(f"`{unknown}`", values.get(unknown), 0, 2**63)  # type: ignore[arg-type]
        for constraint in self._constraints:
            terms = constraint.polynomial.items()
            total = sum(weight * _value(monomial, values) for monomial, weight in terms)
            if not RELATIONS[constraint.relation](total, 0):
                raise LengthgenError(f"{dict(values)} does not solve the equations")


def _value(monomial: Monomial, values: Mapping[str, int]) -> int:
    return prod(values[unknown] for unknown in monomial)


def diophantine(equations: str) -> Diophantine:
    """The program for equations and inequalities such as `X^2 = 2Y^2, X > 0`.

    An unknown is one letter, perhaps with digits after it. Its value is the count of that token.

    >>> problem = diophantine("XY = 6 and X + Y = 5")
    >>> problem.solution(problem.word({"X": 2, "Y": 3}))
    {'X': 2, 'Y': 3}
    """
    unknowns, constraints = parse_system(equations)
    products: dict[Monomial, _Product] = {}
    for constraint in constraints:
        for monomial in constraint.polynomial:
            _plan(monomial, products)
    private = (letter for product in products.values() for letter in product.letters)
    builder = crasp.Builder([*unknowns, *private, _PADDING])

    def value(monomial: Monomial) -> crasp.Expression | int:
        if len(monomial) > 1:
            return count(builder.letter(products[monomial].letters[1]))
        return count(builder.letter(monomial[0])) if monomial else 1

    tests = [
        _multiplies(builder, number, product, value(product.left), value(product.right), monomial)
        for number, (monomial, product) in enumerate(products.items(), start=1)
    ]
    for constraint in constraints:
        sides = (
            weighted_sum(
                (sign * weight, value(monomial)) if monomial else (1, sign * weight)
                for monomial, weight in constraint.polynomial.items()
                if sign * weight > 0
            )
            for sign in (1, -1)
        )
        tests.append(RELATIONS[constraint.relation](*sides))
    builder.rule("Out", crasp.all_of(tests))
    return Diophantine(builder.build(), unknowns, constraints, tuple(products.values()))


def _plan(monomial: Monomial, products: dict[Monomial, _Product]) -> None:
    """One unknown at a time, so that a product takes only as many rounds as its value."""
    if len(monomial) > 1 and monomial not in products:
        _plan(monomial[:-1], products)
        if len(products) == MAX_PRODUCTS:
            raise LengthgenError(f"the equations need more than {MAX_PRODUCTS} multiplications")
        letters = tuple(f"{role}_{len(products) + 1}" for role in _ROLES)
        products[monomial] = _Product(monomial[:-1], monomial[-1:], letters)


def _multiplies(
    builder: crasp.Builder,
    number: int,
    product: _Product,
    left: crasp.Expression | int,
    right: crasp.Expression | int,
    monomial: Monomial,
) -> crasp.Expression:
    x, p, s, q, e = map(builder.letter, product.letters)
    xs, ps, ss, qs, es = map(count, (x, p, s, q, e))
    # `#s - #e` is 0 while the `p`s are written, and 1 while as many `q`s catch up with them.
    stray = builder.rule(
        f"Stray{number}",
        x & (ps + ss + qs + es > 0)
        | p & (ss != es)
        | s & ((ss != es + 1) | (ps - qs != xs))
        | q & (ss != es + 1)
        | e & ((ss != es) | (ps != qs)),
        comment=f"#{product.letters[1]} is {' * '.join(monomial)}",
    )
    is_complete = (count(stray) == 0) & (ss == es) & (ps == qs)
    return builder.rule(f"Product{number}", is_complete & (xs == left) & (es == right))
