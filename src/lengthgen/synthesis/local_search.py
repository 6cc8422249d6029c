"""Looks for a small program that fits, without proving that none is smaller.

A descent lowers the program's size plus the weight of the words that it gets wrong. While it is
stuck those words grow heavier, until mending them is worth more symbols.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from lengthgen.core.budget import Budget
from lengthgen.core.vocabulary import Bools, Floats
from lengthgen.crasp import operators as op
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.moves import Moves, small_changes
from lengthgen.synthesis.plausibility import Plausibility
from lengthgen.synthesis.pool import Evaluator, Pool, small_formulas
from lengthgen.synthesis.sample import Sample
from lengthgen.synthesis.trees import FALSE, TRUE, Tree, substituted

_PATIENCE = 60
"""Moves without a better program, after which a descent ends."""
_DESCENTS_WITHOUT_GAIN = 8
_DESCENTS_TO_A_POOL = 6
_GROWTH_OF_WEIGHTS = 1.12
_SYMBOLS_FOR_A_MISTAKE = 8
"""About what it takes to make an exception of one word."""
MAX_SIZE = 400


class LocalSearch:
    def __init__(
        self, grammar: Grammar, sample: Sample, rng: np.random.Generator, start: Tree = FALSE
    ) -> None:
        self.nearest = start
        """The best trade between size and mistakes so far."""
        self._grammar, self._rng = grammar, rng
        self._evaluator = Evaluator(sample)
        self._labels = sample.labels
        self.plausibility = Plausibility(self._evaluator, rng)

    def fits(self, budget: Budget) -> Iterator[Tree]:
        """Programs that fit. Ends when several descents in a row find no smaller one."""
        in_vain, best = 0, np.inf
        seen: set[Tree] = set()
        for descent in count():
            if descent % _DESCENTS_TO_A_POOL == 0:
                found = [p for _, p in self.nearest.parts() if isinstance(p.operator, op.Compare)]
                pool = Pool(self._evaluator, small_formulas(self._grammar, found), budget)
                moves = Moves(self._evaluator, pool, self._rng)
            in_vain += 1
            for tree in self._descend(self._start(descent), moves, budget):
                if self._merit(tree) < self._merit(self.nearest):
                    self.nearest = tree
                if tree not in seen and not self._wrong(tree).any():
                    seen.add(tree)
                    if tree.size < best:
                        in_vain, best = 0, tree.size
                    yield tree
            if in_vain > _DESCENTS_WITHOUT_GAIN * max(1, best / 20) ** 2:
                return

    def _start(self, descent: int) -> Tree:
        """By turns the best program with a part left out, and nothing."""
        constant = TRUE if self._rng.random() < 0.5 else FALSE
        if descent % 2:
            return constant
        paths = [path for path, part in self.nearest.parts() if part.sort is op.Sort.TRUTH]
        path = paths[self._rng.integers(len(paths))]
        return substituted(self.nearest, path, constant) if descent else self.nearest

    def _descend(self, tree: Tree, moves: Moves, budget: Budget) -> Iterator[Tree]:
        weights = np.full(len(self._labels), 2 ** self._rng.uniform(-3, 0))
        best, stuck = np.inf, 0
        tree = self._polished(tree, weights, budget)
        while stuck < _PATIENCE and tree.size < min(MAX_SIZE, 2 * self.nearest.size + 30):
            yield tree
            budget.step()
            merit = self._merit(tree)
            best, stuck = min(best, merit), 0 if merit < best else stuck + 1
            options = [*moves.propose(tree, weights), tree]
            chosen = min(options, key=lambda each: self._cost(each, weights))
            if chosen == tree:
                weights[self._wrong(tree)] *= _GROWTH_OF_WEIGHTS
            else:
                tree = self._polished(chosen, weights, budget)

    def _polished(self, tree: Tree, weights: Floats, budget: Budget) -> Tree:
        while True:
            budget.step()
            chosen = min([tree, *small_changes(tree)], key=lambda each: self._cost(each, weights))
            if chosen == tree:
                return tree
            tree = chosen

    def _wrong(self, tree: Tree) -> Bools:
        return np.not_equal(self._evaluator.at_ends(tree), self._labels)

    def _cost(self, tree: Tree, weights: Floats) -> float:
        return self._size(tree) + float(weights @ self._wrong(tree))

    def _merit(self, tree: Tree) -> int:
        return self._size(tree) + _SYMBOLS_FOR_A_MISTAKE * int(self._wrong(tree).sum())

    def _size(self, tree: Tree) -> int:
        return tree.size + self.plausibility.coincidences(tree)
