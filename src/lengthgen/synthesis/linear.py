"""Comparisons as a weighted sum of counts set against a number."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from lengthgen.crasp import operators as op
from lengthgen.synthesis.trees import FALSE, TRUE, Tree

Terms: TypeAlias = Mapping[Tree, int]

_MIRRORED = {"<": ">", "<=": ">=", "=": "=", "!=": "!=", ">=": "<=", ">": "<"}
_ONE_FURTHER = {">": (">=", 1), ">=": (">", -1), "<": ("<=", -1), "<=": ("<", 1)}


class Linear(NamedTuple):
    terms: Terms
    relation: str
    bound: int

    @classmethod
    def of(cls, comparison: Tree) -> "Linear":
        assert isinstance(comparison.operator, op.Compare)
        terms: Counter[Tree] = Counter()
        bound = 0
        pending = list(zip((-1, 1), comparison.operands[::-1], strict=True))
        while pending:
            weight, part = pending.pop()
            match part.operator:
                case op.Constant(value):
                    bound -= weight * value
                case op.Sum(weights):
                    pending += zip((weight * each for each in weights), part.operands, strict=True)
                case _:
                    terms[part] += weight
        return cls(terms, comparison.operator.relation, bound)

    def mirrored(self) -> "Linear":
        terms = {term: -weight for term, weight in self.terms.items()}
        return Linear(terms, _MIRRORED[self.relation], -self.bound)

    def with_least_bound(self) -> "Linear":
        """`>= 4` as `> 3`, which is a bit shorter."""
        relation, step = _ONE_FURTHER.get(self.relation, (self.relation, 0))
        if abs(self.bound + step) < abs(self.bound):
            return Linear(self.terms, relation, self.bound + step)
        return self

    def tree(self) -> Tree:
        """The shortest way to write it, with no minus sign where the other side will do."""
        terms, relation, bound = self.with_least_bound()
        left = {term: weight for term, weight in terms.items() if weight > 0}
        right = {term: -weight for term, weight in terms.items() if weight < 0}
        if not left and not right:
            return TRUE if op.RELATIONS[relation](0, bound) else FALSE
        if not left or (right and bound < 0):
            return self.mirrored().tree()
        if bound or not right:
            right[Tree(op.Constant(bound))] = 1
        return Tree(op.Compare(relation), total(left), total(right))


def total(terms: Terms) -> Tree:
    ordered = sorted(terms, key=lambda term: terms[term] < 0)
    weights = tuple(terms[term] for term in ordered)
    return ordered[0] if weights == (1,) else Tree(op.Sum(weights), *ordered)


def with_sums_gathered(tree: Tree) -> Tree:
    """`#a < #b | #a > #b + 2` as `#a - #b < 0 | #a - #b > 2`, so that the sum can be named."""

    def weighed(part: Tree) -> frozenset[tuple[Tree, int]]:
        return frozenset(Linear.of(part).terms.items())

    comparisons = [part for _, part in tree.parts() if isinstance(part.operator, op.Compare)]
    uses = Counter(map(weighed, comparisons))
    first_seen = {weighed(each): Linear.of(each).terms for each in reversed(comparisons)}
    rank = list(uses).index

    def rewritten(part: Tree) -> Tree:
        if isinstance(part.operator, op.Compare):
            readings = {
                frozenset(each.terms.items()): each
                for each in (Linear.of(part), Linear.of(part).mirrored())
            }
            if len(Linear.of(part).terms) > 1 and sum(uses[each] for each in readings) > 1:
                key = min((each for each in readings if each in uses), key=rank)
                _, relation, bound = readings[key].with_least_bound()
                shared = rewritten(total(first_seen[key]))
                return Tree(op.Compare(relation), shared, Tree(op.Constant(bound)))
        return Tree(part.operator, *map(rewritten, part.operands))

    return rewritten(tree)
