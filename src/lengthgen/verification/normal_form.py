"""From programs to one graph of nodes, in which what they have in common is shared."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from functools import reduce
from typing import Any, Literal, assert_never

from lengthgen.crasp import Program
from lengthgen.crasp import operators as op
from lengthgen.verification import nodes as n
from lengthgen.verification.nodes import Linear

TRUE, FALSE = 0, 1
MAX_CASES = 200
"""Into how many cases `?:`, `min` and `max` may split one comparison."""


class _TooManyCasesError(Exception):
    pass


def combination(parts: Iterable[tuple[int, Linear]], plus: int = 0) -> Linear:
    """The weighted sum of linear terms."""
    weights: Counter[int] = Counter()
    for factor, part in parts:
        plus += factor * part.constant
        for index, weight in part.terms:
            weights[index] += factor * weight
    return Linear(tuple(sorted(term for term in weights.items() if term[1])), plus)


class Graph:
    """Makes each distinct node once, and folds constants. Formulas are indices of nodes."""

    def __init__(self, letters: Collection[str] | None = None) -> None:
        self.nodes: list[n.Node] = []
        self._index_of: dict[n.Node, int] = {}
        self._letters = None if letters is None else set(letters)
        self.add(n.Not(self.add(n.And(()))))

    def add(self, node: n.Node) -> int:
        index = self._index_of.setdefault(node, len(self.nodes))
        if index == len(self.nodes):
            self.nodes.append(node)
        return index

    def outputs_of(self, program: Program) -> list[Any]:
        """A formula for each output rule, or a `Linear` for a count."""
        made: dict[int, Any] = {}
        for index in program.steps_needed(program.outputs):
            step = program.steps[index]
            made[index] = self._apply(step.operator, [made[each] for each in step.operands])
        return [made[program.step_of[name]] for name in program.outputs]

    def _apply(self, operator: op.Operator, operands: list[Any]) -> int | Linear:
        match operator:
            case op.Letter(token):
                occurs = self._letters is None or token in self._letters
                return self.add(operator) if occurs else FALSE
            case op.Truth(holds):
                return TRUE if holds else FALSE
            case op.Periodic(modulus):
                return TRUE if modulus == 1 else self.add(operator)
            case op.Not():
                return self.negation(operands[0])
            case op.And():
                return self.all_of(operands)
            case op.Or():
                return self.any_of(operands)
            case op.Compare(relation):
                return self.comparison(operands[0], relation, operands[1])
            case op.Constant(value):
                return Linear((), value)
            case op.Count():
                return self._tally(n.Count(operands[0]))
            case op.Window(near, far):
                return self._tally(n.Window(operands[0], near, far))
            case op.Choose():
                return self._choice(n.Choice(*operands))
            case op.Sum(weights):
                return combination(zip(weights, operands, strict=True))
            case op.Extreme(which):
                extreme: Linear = reduce(lambda x, y: self._extreme(which, x, y), operands)
                return extreme
            case unknown:
                assert_never(unknown)

    def negation(self, formula: int) -> int:
        node = self.nodes[formula]
        return node.operand if isinstance(node, n.Not) else self.add(n.Not(formula))

    def all_of(self, formulas: Iterable[int]) -> int:
        distinct = set(formulas) - {TRUE}
        negated = (node.operand for f in distinct if isinstance(node := self.nodes[f], n.Not))
        if FALSE in distinct or not distinct.isdisjoint(negated):
            return FALSE
        return distinct.pop() if len(distinct) == 1 else self.add(n.And(tuple(sorted(distinct))))

    def any_of(self, formulas: Iterable[int]) -> int:
        return self.negation(self.all_of(map(self.negation, formulas)))

    def without(self, formula: int, excluded: int) -> int:
        return self.all_of([formula, self.negation(excluded)])

    def comparison(self, left: Linear, relation: str, right: Linear) -> int:
        lead = [(1, left), (-1, right)]
        if relation in ("=", "!="):
            at_least, above = (self.comparison(left, each, right) for each in (">=", ">"))
            holds = self.without(at_least, above)
        else:
            holds = self._nonnegative(combination(lead, -1 if relation in (">", "<=") else 0))
        return holds if relation in ("=", ">=", ">") else self.negation(holds)

    def _tally(self, node: n.Count | n.Window) -> Linear:
        return Linear() if node.operand == FALSE else Linear(((self.add(node), 1),))

    def _choice(self, node: n.Choice) -> Linear:
        if node.condition in (TRUE, FALSE) or node.then == node.otherwise:
            return node.then if node.condition == TRUE else node.otherwise
        return Linear(((self.add(node), 1),))

    def _extreme(self, which: Literal["min", "max"], x: Linear, y: Linear) -> Linear:
        sign = 1 if which == "max" else -1
        return self._choice(n.Choice(self._atom(combination([(sign, x), (-sign, y)])), x, y, which))

    def _nonnegative(self, term: Linear) -> int:
        try:
            return self._by_cases(term, {})
        except _TooManyCasesError:
            return self._atom(term)

    def _by_cases(self, term: Linear, done: dict[Linear, int]) -> int:
        if term in done:
            return done[term]
        if len(done) >= MAX_CASES:
            raise _TooManyCasesError
        done[term] = FALSE  # counts towards the limit at once, which also bounds the recursion
        for index, weight in reversed(term.terms):
            if isinstance(choice := self.nodes[index], n.Choice):
                rest = [(1, term), (-weight, Linear(((index, 1),)))]
                then = self._by_cases(combination([*rest, (weight, choice.then)]), done)
                otherwise = self._by_cases(combination([*rest, (weight, choice.otherwise)]), done)
                done[term] = self._joined(choice, weight, then, otherwise)
                break
        else:
            done[term] = self._atom(term)
        return done[term]

    def _joined(self, choice: n.Choice, weight: int, then: int, otherwise: int) -> int:
        if choice.extreme is None:
            first = self.all_of([then, choice.condition])
            return self.any_of([first, self.without(otherwise, choice.condition)])
        # `min(x, y) >= 3` needs no comparison of x with y, and so stays in C-RASP+.
        either_suffices = (choice.extreme == "max") == (weight > 0)
        return (self.any_of if either_suffices else self.all_of)([then, otherwise])

    def _atom(self, term: Linear) -> int:
        """`term >= 0`, in lowest terms and with a positive weight on its first count."""
        if not term.terms:
            return TRUE if term.constant >= 0 else FALSE
        counts = (weight for index, weight in term.terms if isinstance(self.nodes[index], n.Count))
        if next(counts, term.terms[0][1]) < 0:
            return self.negation(self._atom(combination([(-1, term)], -1)))
        if term.constant >= 0 and is_positive(term.terms, self.nodes):
            return TRUE
        divisor = math.gcd(*(weight for _, weight in term.terms))
        terms = tuple((index, weight // divisor) for index, weight in term.terms)
        return self.add(n.Atom(terms, -(term.constant // divisor)))


def is_positive(terms: n.Terms, nodes: list[n.Node]) -> bool:
    """Whether the sum only adds up counts and windows, so that it is never negative."""
    return all(weight > 0 and not isinstance(nodes[index], n.Choice) for index, weight in terms)
