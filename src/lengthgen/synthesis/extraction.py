"""A machine or a program that gives a trained model's own answers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lengthgen.automata.graph import ABSENT, Letters
from lengthgen.automata.learner import Learned, Oracle, learn_machine
from lengthgen.automata.moore import Moore, Output
from lengthgen.core.budget import Budget
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.synthesis.example_files import MAX_LETTERS
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.sample import Sample
from lengthgen.synthesis.search import Search, some_of
from lengthgen.synthesis.teachers import Examples
from lengthgen.synthesis.trees import Tree

MOST_STATES = 64
_WORDS_TO_SELECT_BY = 2_000


class Classifier(NamedTuple):
    """A program that gives the answer `yes` where it holds, and `no` elsewhere."""

    tree: Tree
    search: Search
    yes: Output
    no: Output

    def answers(self, words: Sequence[Letters]) -> list[Output | None]:
        holding = Sample(self.search.alphabet, dict.fromkeys(words, False)).mistakes(self.tree)
        return [self.yes if word in holding else self.no for word in words]


def fitted_program(
    answers: Mapping[Letters, Output],
    grammar: Grammar,
    yes: Output | None,
    rng: np.random.Generator,
    budget: Budget,
) -> Classifier | None:
    """For two answers. A model's slips may fit no program, so the nearest one will do."""
    kinds = sorted(set(answers.values()))
    if len(kinds) != 2 or len(grammar.letters) > MAX_LETTERS:
        return None
    no, yes = kinds[::-1] if yes == kinds[0] else kinds
    labelled = {word: answer == yes for word, answer in answers.items()}
    search = Search(grammar, Examples(Vocabulary(grammar.letters), labelled))
    search.run(lambda: some_of(labelled, rng), rng, budget)
    tree = search.best if search.minimal else search.likeliest or search.best
    return Classifier(tree or search.nearest, search, yes, no)


def fitted_machine(
    oracle: Oracle, alphabet: Vocabulary, words: Sequence[Letters], longest: int, budget: Budget
) -> Moore | None:
    """Of the learner's hypotheses, the one that is right on most words for its size.

    The last ones tend to describe single slips of the model.
    """
    hypotheses: list[Moore] = []
    found = learn_machine(
        oracle,
        alphabet,
        budget,
        max_states=MOST_STATES,
        longest=longest,
        examples=words,
        on_hypothesis=hypotheses.append,
    )
    if isinstance(found, Learned):
        return found.machine
    words = words[:: 1 + len(words) // _WORDS_TO_SELECT_BY]
    wanted = oracle(words)

    def cost(machine: Moore) -> int:
        errors = sum(machine(word) != answer for word, answer in zip(words, wanted, strict=True))
        return errors + len(machine)

    return min(hypotheses, key=cost, default=None)


def shortest_difference(ours: Moore, theirs: Moore) -> Letters | None:
    """A shortest input of `theirs`, of at least one letter, to which `ours` has another answer."""
    words: dict[tuple[int, int], Letters] = {}
    queue: list[tuple[tuple[int, int], Letters]] = [((0, 0), ())]
    for (own, other), word in queue:
        for letter, target in enumerate(theirs.table[other]):
            pair = int(ours.transitions[own, letter]), target
            if target != ABSENT and pair not in words:
                words[pair] = (*word, letter)
                answer = None if pair[0] == ABSENT else ours.outputs[pair[0]]
                if theirs.outputs[target] not in (None, answer):
                    return words[pair]
                queue.append((pair, words[pair]))
    return None
