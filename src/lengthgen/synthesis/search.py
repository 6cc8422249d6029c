"""The smallest program that a teacher accepts: enumeration from below, local search from above."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice

import numpy as np

from lengthgen.core.budget import Budget, OutOfBudgetError
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.ladder import Ladder
from lengthgen.synthesis.linear import with_sums_gathered
from lengthgen.synthesis.local_search import LocalSearch
from lengthgen.synthesis.moves import small_changes
from lengthgen.synthesis.sample import Labelled, Sample
from lengthgen.synthesis.teachers import Examples, Teacher, UndecidedError
from lengthgen.synthesis.trees import FALSE, Tree
from lengthgen.synthesis.writing import written_size

QUICK_WORK = 200_000_000
"""Enough to rule out, or find, the programs of up to 9 symbols over two letters."""
_COST_OF_THE_NEXT_SIZE = 4
_MISTAKES_TAKEN = 10
_WORDS_TO_START_FROM, _LETTERS_TO_START_FROM = 1_500, 120_000


class Search:
    """Each phase may be cut short by its budget, and leaves what it has found in the attributes."""

    def __init__(self, grammar: Grammar, teacher: Teacher) -> None:
        self.alphabet = Vocabulary(grammar.letters)
        self.ladder = Ladder(grammar, teacher)
        self.best: Tree | None = None
        """The smallest program that the teacher has accepted."""
        self.likeliest: Tree | None = None
        """From examples, the accepted program that seems to owe the least to luck."""
        self.nearest = FALSE
        """The local search's best guess, right or not."""
        self._grammar, self._teacher = grammar, teacher
        self._seconds_of_last_size = 0.0
        self._guesses = isinstance(teacher, Examples)

    @property
    def size(self) -> float:
        return written_size(self.best, self.alphabet) if self.best else np.inf

    @property
    def minimal(self) -> bool:
        return self.size <= self.ladder.size

    def run(self, words: Callable[[], Labelled], rng: np.random.Generator, budget: Budget) -> None:
        """`words` gives the local search a start, if it comes to that. The teacher adds to them."""
        self.climb(budget.share(0.25, QUICK_WORK))
        self.guess(words, rng, budget.share(0.5 if self.best else 0.95))
        self.climb(budget)

    def guess(
        self, words: Callable[[], Labelled], rng: np.random.Generator, budget: Budget
    ) -> None:
        """Search locally for a smaller program, unless there can be none."""
        if not self.minimal:
            with suppress(OutOfBudgetError):
                self._search_locally(words(), rng, budget)

    def guess_once(self, words: Labelled, rng: np.random.Generator, budget: Budget) -> None:
        """Search locally for any right program, and take away what it does not need."""
        with suppress(OutOfBudgetError):
            while self.best is None:
                local = LocalSearch(self._grammar, Sample(self.alphabet, words), rng, self.nearest)
                if (tree := next(local.fits(budget), None)) is None:
                    return
                self.nearest, mistakes = tree, self._teacher.mistakes(tree, budget)
                words.update(islice(mistakes.items(), _MISTAKES_TAKEN))
                if not mistakes:
                    self.prune(tree, budget)

    def climb(self, budget: Budget) -> None:
        """Rule out sizes until that of a right program, unless the next would take too long."""
        with suppress(OutOfBudgetError):
            while not self.minimal:
                if _COST_OF_THE_NEXT_SIZE * self._seconds_of_last_size > budget.seconds_left:
                    return
                start = time.monotonic()
                if right := next(self.ladder.right_programs(budget), None):
                    self.best = right
                self._seconds_of_last_size = time.monotonic() - start

    def prune(self, tree: Tree, budget: Budget) -> None:
        """From a right program, take away whatever leaves it right."""
        self._accept(tree)
        known: Labelled = {}
        with suppress(OutOfBudgetError):
            while smaller := next(self._right_among_smaller(tree, known, budget), None):
                self._accept(tree := smaller)

    def _right_among_smaller(self, tree: Tree, known: Labelled, budget: Budget) -> Iterator[Tree]:
        operands = (each for each in tree.operands if each.sort is tree.sort)
        smaller = dict.fromkeys(
            t for t in chain(operands, small_changes(tree)) if t.size < tree.size
        )
        sample = Sample(self.alphabet, known)
        for each in sorted(smaller, key=lambda each: each.size):
            budget.spend()
            if sample.mistakes(each, 1):
                continue
            with suppress(UndecidedError):
                if not (mistakes := self._teacher.mistakes(each, budget.share(0.5))):
                    yield each
                known.update(mistakes)
                sample = Sample(self.alphabet, known)

    def _search_locally(self, words: Labelled, rng: np.random.Generator, budget: Budget) -> None:
        while not self.minimal:
            local = LocalSearch(self._grammar, Sample(self.alphabet, words), rng, self.nearest)
            try:
                mistakes = self._until_mistaken(local, budget)
            finally:
                self.nearest = local.nearest
            if not mistakes:
                return
            words.update(mistakes)

    def _until_mistaken(self, local: LocalSearch, budget: Budget) -> Labelled:
        """Takes the search's programs, until the teacher shows that its words were too few."""

        def cost(tree: Tree) -> float:
            return written_size(tree, self.alphabet) + local.plausibility.surcharge(tree)

        for tree in map(self._shortest_form, local.fits(budget)):
            is_likelier = self._guesses and (
                not self.likeliest or cost(tree) < cost(self.likeliest)
            )
            if not is_likelier and written_size(tree, self.alphabet) >= self.size:
                continue
            with suppress(UndecidedError):
                if mistakes := self._teacher.mistakes(tree, budget.share(0.5)):
                    return mistakes
                if self.best is None:
                    budget.cut_to(0.5)  # leaves time for the proof
                self._accept(tree)
                self.likeliest = tree if is_likelier else self.likeliest
            if self.minimal:
                break
        return {}

    def _shortest_form(self, tree: Tree) -> Tree:
        forms = (tree, with_sums_gathered(tree))
        return min(forms, key=lambda each: written_size(each, self.alphabet))

    def _accept(self, tree: Tree) -> None:
        if written_size(tree := self._shortest_form(tree), self.alphabet) < self.size:
            self.best = tree


def some_of(labelled: Labelled, rng: np.random.Generator) -> Labelled:
    """As many words as the local search can score quickly."""
    words = sorted(labelled, key=len)
    order = [0, *rng.permutation(len(words))[:_WORDS_TO_START_FROM]]
    letters = np.cumsum([len(words[each]) for each in order])
    kept = order[: max(1, int(np.searchsorted(letters, _LETTERS_TO_START_FROM)))]
    return {words[each]: labelled[words[each]] for each in kept}
