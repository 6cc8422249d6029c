"""The least training length at which the ideal learner identifies a target.

The ideal learner is given the label of every word up to some length, and answers with a smallest
program that fits. It has identified the target once *every* such program is right, however ties are
broken. So the length is the greatest, over all wrong programs no larger than the smallest right
one, of the length of their shortest mistake.
"""

from dataclasses import dataclass

from lengthgen.core.budget import Budget, OutOfBudgetError
from lengthgen.synthesis.sample import Letters
from lengthgen.synthesis.search import Search
from lengthgen.synthesis.teachers import Target
from lengthgen.synthesis.trees import Tree


@dataclass(frozen=True)
class IdealLength:
    at_least: int
    exact: bool
    rival: tuple[Tree, Letters] | None
    """A program no larger than any right one, and its shortest mistake, which has that length."""


def ideal_length(search: Search, target: Target, budget: Budget) -> IdealLength:
    """Goes on from a search whose teacher is `target`, through all programs of the least size."""
    ladder = search.ladder
    complete = search.minimal
    if complete:
        try:
            for _ in ladder.right_programs(budget):
                pass
        except OutOfBudgetError:
            complete = False
    # Each wrong program was ruled out by one of the ladder's words, so none needs a longer one.
    needed = [word for word in ladder.words if word not in target.maybe_not_shortest]
    if not needed:
        return IdealLength(0, exact=False, rival=None)
    word = max(needed, key=len)
    exact = complete and len(word) == max(map(len, ladder.words))
    return IdealLength(len(word), exact, (ladder.refuted[word], word))
