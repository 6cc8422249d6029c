"""Rules out one size of program after another, which is what proves a program minimal."""

from collections.abc import Iterator

from lengthgen.core.budget import Budget
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.synthesis.enumeration import fitting
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.sample import Labelled, Letters, Sample
from lengthgen.synthesis.teachers import Teacher
from lengthgen.synthesis.trees import Tree

_WRONG_BEFORE_RESTART = 1_000
_WORK_OF_A_PROGRAM = 50_000


class Ladder:
    """Enumerates on a few words only, and adds one for each wrong program that fits them.

    Whenever it is interrupted, no program smaller than `size` fits `words`.
    """

    def __init__(self, grammar: Grammar, teacher: Teacher) -> None:
        self.size = 1
        self.words: Labelled = {}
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
            added: Labelled = {}
            recent = Sample(self._alphabet, added)
            for tree in fitting(self._grammar, self.words, self.size, budget):
                budget.spend(_WORK_OF_A_PROGRAM)
                if tree in right:
                    continue
                if recent.mistakes(tree, 1):
                    wrong += 1
                elif mistakes := self._teacher.mistakes(tree, budget):
                    word, label = next(iter(mistakes.items()))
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
