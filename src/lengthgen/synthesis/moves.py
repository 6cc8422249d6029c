"""Changes to a program, each the best of thousands that are scored in one pass over the words.

A change is made at a test outside all counts. Each word has a *gain*: the weight that is won if the
test holds on it rather than fails. A histogram then gives the best bound for a sum of counts.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias, TypeVar

import numpy as np

from lengthgen.core.vocabulary import Floats, Ints
from lengthgen.crasp import operators as op
from lengthgen.crasp.interpreter import Values
from lengthgen.synthesis.linear import Linear, Terms
from lengthgen.synthesis.pool import Evaluator, Pool
from lengthgen.synthesis.trees import (
    CONNECTIVES,
    FALSE,
    TRUE,
    Path,
    Tree,
    boolean_parts,
    count,
    joined,
    negation,
    substituted,
)

_Choice = TypeVar("_Choice")
_Sums: TypeAlias = Callable[[Ints, Ints | slice], Values]
"""From words and formulas of the pool to the value of a sum, with shape (words, formulas)."""

_RELATIONS = (">=", "<", "=", "!=")
_JOINS = (None, *CONNECTIVES)
_WORDS_AT_FIRST = 96
_FINALISTS = 40
_PROPOSALS = 3


@dataclass(frozen=True)
class Moves:
    evaluator: Evaluator
    pool: Pool
    rng: np.random.Generator

    def propose(self, tree: Tree, weights: Floats) -> list[Tree]:
        """A few promising variants of the tree, all from one kind of change at one place."""
        comparisons = [
            p for p, part in boolean_parts(tree) if isinstance(part.operator, op.Compare)
        ]
        if comparisons and self.rng.random() < 0.6:
            path, join = self._pick(comparisons), None
            change = self._recounted if self.rng.random() < 0.6 else self._with_new_term
            tests = partial(change, Linear.of(tree.at(path)).terms)
        else:
            path, join = self._pick([p for p, _ in boolean_parts(tree)]), self._pick(_JOINS)
            tests = partial(self._new_tests)
        grafted = partial(_grafted, tree, path, join)
        labels, at_ends = self.evaluator.sample.labels, self.evaluator.at_ends
        held, failed = (at_ends(grafted(each)) == labels for each in (TRUE, FALSE))
        gains = weights * (held.astype(int) - failed)
        return (
            [grafted(test) for test in tests(gains, at_ends(tree) != labels)] if gains.any() else []
        )

    def _new_tests(self, gains: Floats, wrong: Values) -> Iterator[Tree]:
        """A formula of the pool as it is; or its count, alone or against a small count."""
        if self.rng.random() < 0.25:
            won = gains.astype(np.float32) @ self.pool.holds - self.pool.sizes
            yield from (self.pool.formulas[each] for each in np.argsort(-won)[:_PROPOSALS])
        else:
            rival = self._pick(self.pool.formulas[: self._pick([6, 6, 100])])
            terms = {count(rival): self._pick([-1, -1, -2])} if self.rng.random() < 0.5 else {}
            yield from self._with_counted(terms, self._pick([1, 1, 1, 2]), gains, wrong)

    def _with_new_term(self, terms: Terms, gains: Floats, wrong: Values) -> Iterator[Tree]:
        dropped = self._pick([None, *terms])
        kept = {term: weight for term, weight in terms.items() if term != dropped}
        return self._with_counted(kept, self._pick([1, -1, 1, -1, 2, -2]), gains, wrong)

    def _with_counted(
        self, terms: Terms, weight: int, gains: Floats, wrong: Values
    ) -> Iterator[Tree]:
        def counts(words: Ints, formulas: Ints | slice) -> Values:
            return self.pool.counts[:, formulas][words]

        return self._best(terms, weight, counts, count, gains, wrong)

    def _recounted(self, terms: Terms, gains: Floats, wrong: Values) -> Iterator[Tree]:
        """The comparison with a change inside one of the formulas that it counts."""
        if not (counted := [term for term in terms if isinstance(term.operator, op.Count)]):
            return iter(())
        term = self._pick(counted)
        path = self._pick([p for p, _ in boolean_parts(term.operands[0])])
        grafted = partial(_grafted, term.operands[0], path, self._pick(_JOINS))
        held, failed = (self.evaluator.bits(grafted(each))[:, None] for each in (TRUE, FALSE))

        def counts(words: Ints, formulas: Ints | slice) -> Values:
            tried = self.pool.bits[:, formulas]
            total = np.zeros((len(words), tried.shape[1]), np.int32)
            for start, blocks in self.evaluator.layers(words):
                bits = tried[blocks]
                bits &= (held ^ failed)[blocks]
                bits ^= failed[blocks]
                total[start:] += np.bitwise_count(bits)
            return total

        others = {each: weight for each, weight in terms.items() if each != term}
        return self._best(others, terms[term], counts, lambda f: count(grafted(f)), gains, wrong)

    def _best(
        self,
        terms: Terms,
        weight: int,
        counts: _Sums,
        term_of: Callable[[Tree], Tree],
        gains: Floats,
        wrong: Values,
    ) -> Iterator[Tree]:
        """The best comparisons of `terms` plus one more. A few words choose the finalists."""
        fixed = np.zeros(len(gains), np.int64)
        for term, factor in terms.items():
            fixed += factor * self.evaluator.at_ends(term)
        reach = self._pick([7, 7, 15, 127])

        def scored(words: Ints, scale: Values, formulas: Ints | slice) -> tuple[Floats, Ints, Ints]:
            sums = weight * counts(words, formulas) + fixed[words, None].astype(np.int32)
            won, relations, bounds = best_bounds(sums, gains[words] * scale, reach)
            return won - self.pool.sizes[formulas], relations, bounds

        tried = slice(self._pick([300, 300, 1_000, None]) if reach < 100 else 300)
        won = scored(*self._few_words(gains, wrong), tried)[0]
        finalists = np.argsort(-won)[:_FINALISTS]
        won, relations, bounds = scored(np.flatnonzero(gains), np.ones(1), finalists)
        for place in np.argsort(-won)[:_PROPOSALS]:
            new = term_of(self.pool.formulas[finalists[place]])
            summed = {**terms, new: terms.get(new, 0) + weight}
            yield Linear(summed, _RELATIONS[relations[place]], int(bounds[place])).tree()

    def _few_words(self, gains: Floats, wrong: Values) -> tuple[Ints, Floats]:
        """Words that matter, half of them now wrong, and how many words each stands for."""
        chances = np.zeros(len(gains))
        for group in (wrong, ~wrong):
            stakes = abs(gains) * group
            chances += stakes * _WORDS_AT_FIRST / 2 / max(stakes.sum(), 1e-9)
        words = np.flatnonzero(self.rng.random(len(gains)) < chances)
        return words, 1 / np.minimum(1, chances[words])

    def _pick(self, choices: Sequence[_Choice]) -> _Choice:
        return choices[int(self.rng.integers(len(choices)))]


def _grafted(tree: Tree, path: Path, join: op.And | op.Or | None, new: Tree) -> Tree:
    return substituted(tree, path, joined(join, tree.at(path), new) if join else new)


def best_bounds(sums: Values, gains: Floats, reach: int) -> tuple[Floats, Ints, Ints]:
    """For each column of sums, the relation and bound within `reach` of 0 that gain the most,
    less about the size of the bound; and that gain."""
    columns, slots = sums.shape[1], 2 * reach + 3
    cells = (sums.clip(-reach - 1, reach + 1) + reach + 1) * columns + np.arange(columns)
    at = np.bincount(cells.ravel(), gains.repeat(columns), slots * columns).reshape(slots, columns)
    below, at = at.cumsum(axis=0)[:-2], at[1:-1]
    bounds = np.arange(-reach, reach + 1)
    sizes = np.where(bounds == 0, 0, 1 + np.frexp(bounds)[1])[:, None]
    order_sizes = np.minimum(sizes, np.roll(sizes, 1))
    whole = gains.sum()
    won = np.concatenate(
        [whole - order_sizes - below, below - order_sizes, at - sizes, whole - sizes - at]
    )
    best = won.argmax(axis=0)
    return won[best, np.arange(columns)], best // len(bounds), bounds[best % len(bounds)]


def small_changes(tree: Tree) -> Iterator[Tree]:
    """The tree with one test left out, or one comparison slightly altered, at any depth."""
    for path, part in tree.parts():
        if part.sort is op.Sort.TRUTH and path:
            yield from (substituted(tree, path, each) for each in (TRUE, FALSE))
        if isinstance(part.operator, op.Not):
            yield substituted(tree, path, negation(part.operands[0]))
        if isinstance(part.operator, op.Compare):
            yield from (substituted(tree, path, each.tree()) for each in _nearby(Linear.of(part)))


def _nearby(comparison: Linear) -> Iterator[Linear]:
    terms, relation, bound = comparison
    for other in dict.fromkeys([0, bound - 1, bound + 1, bound // 2, 2 * bound]):
        yield Linear(terms, relation, other)
    yield from (Linear(terms, other, bound) for other in op.RELATIONS)
    for term, weight in terms.items():
        for other in dict.fromkeys([0, weight - 1, weight + 1]):
            yield Linear({**terms, term: other}, relation, bound)
