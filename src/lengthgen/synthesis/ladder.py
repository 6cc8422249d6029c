"""Rules out one size of program after another, which is what proves a program minimal."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from lengthgen.core.vocabulary import Vocabulary
from lengthgen.synthesis.budget import Budget
from lengthgen.synthesis.enumeration import fitting
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.sample import Letters, Sample
from lengthgen.synthesis.trees import Tree

Teacher: TypeAlias = Callable[[Tree], tuple[Letters, bool] | None]
"""Gives a word that a program gets wrong, with its right label; or None if there is no such word."""

_WRONG_BEFORE_RESTART = 1_000
_WORK_OF_A_PROGRAM = 50_000


class Ladder:
    """Enumerates on a few words only, and adds one for each wrong program that fits them.

    Whenever it is interrupted, no program smaller than `size` fits `words`.
    """

    def __init__(self, grammar: Grammar, teacher: Teacher) -> None:
        self.size = 1
        self.words: dict[Letters, bool] = {}
        self.refuted: dict[Letters, Tree] = {}
        """For each word, the program that it was added to rule out."""
        self._grammar, self._teacher = grammar, teacher
        self._alphabet = Vocabulary(grammar.letters)

    def right_programs(self, budget: Budget) -> Iterator[Tree]:
        """Every right program of the current size. If there is none, the size goes up by one."""
        right: set[Tree] = set()
        complete = False
        while not complete:
            complete, wrong = True, 0
            added: dict[Letters, bool] = {}
            recent = Sample(self._alphabet, added)
            for tree in fitting(self._grammar, self.words, self.size, budget):
                budget.spend(_WORK_OF_A_PROGRAM)
                if tree in right:
                    continue
                if recent.first_mistake(tree):
                    wrong += 1
                elif mistake := self._teacher(tree):
                    word, label = mistake
                    self.words[word] = added[word] = label
                    self.refuted[word] = tree
                    recent = Sample(self._alphabet, added)
                else:
                    right.add(tree)
                    yield tree
                if wrong > _WRONG_BEFORE_RESTART:
                    complete = False
                    break
        self.size += not right
