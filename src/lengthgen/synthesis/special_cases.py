"""The last resort: making a program fit by spelling out the words that it gets wrong."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from lengthgen.core.vocabulary import Vocabulary
from lengthgen.crasp import operators as op
from lengthgen.synthesis.sample import Labelled, Letters
from lengthgen.synthesis.trees import TRUE, Tree, count, joined, negation

MAX_EXCEPTIONS = 1_000


def with_exceptions(
    tree: Tree, mistakes: Labelled, labelled: Mapping[Letters, bool], alphabet: Vocabulary
) -> Tree:
    groups = defaultdict(list)
    for word, label in labelled.items():
        groups[len(word), label].append(word)
    cases: dict[bool, dict[Tree, None]] = {True: {}, False: {}}
    for word, label in mistakes.items():
        cases[label][_telling_apart(word, groups[len(word), not label], alphabet)] = None

    def any_of(label: bool) -> Tree:
        some = cases[label]
        return Tree(op.Or(), *some) if len(some) > 1 else joined(op.Or(), *some)

    return joined(op.And(), joined(op.Or(), tree, any_of(True)), negation(any_of(False)))


def _telling_apart(word: Letters, others: list[Letters], alphabet: Vocabulary) -> Tree:
    """A test of the word's length, and of enough of its letters that none of the others passes."""

    def has_length(length: int) -> Tree:
        return Tree(op.Compare("="), count(TRUE), Tree(op.Constant(length)))

    tests = [has_length(len(word))]
    differs = np.array(others).reshape(len(others), len(word)) != word
    while len(differs):
        place = int(differs.sum(axis=0).argmax())
        letter = Tree(op.Letter(alphabet.tokens[word[place]]))
        there = count(Tree(op.And(), letter, has_length(place + 1)))
        tests.append(Tree(op.Compare(">"), there, Tree(op.Constant(0))))
        differs = differs[~differs[:, place]]
    return Tree(op.And(), *tests) if len(tests) > 1 else tests[0]
