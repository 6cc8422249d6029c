"""What a search asks whether its program is right: a list of examples, or a target."""

from collections.abc import Mapping
from itertools import count, product
from typing import Protocol

import numpy as np

from lengthgen.automata.dfa import Dfa
from lengthgen.core.budget import Budget, OutOfBudgetError
from lengthgen.core.vocabulary import Bools, Ints, Vocabulary
from lengthgen.crasp import Program
from lengthgen.crasp import operators as op
from lengthgen.crasp.interpreter import accepts
from lengthgen.synthesis.sample import Labelled, Letters, Sample
from lengthgen.synthesis.trees import TRUE, Tree, joined
from lengthgen.synthesis.writing import program_of
from lengthgen.verification import Outcome, compare, length_of, spell_out

MAX_WITNESS = 10_000
_MISTAKES_AT_ONCE = 100
_FIRST_BATCH = 256
_SHORT_WORDS = 1_024
_LONGEST_SHORT_WORD = 64
_LEAST_SECONDS_TO_COMPARE = 0.01


class UndecidedError(OutOfBudgetError):
    """The teacher has neither a proof nor a mistake that is short enough to work with."""


class Teacher(Protocol):
    def mistakes(self, tree: Tree, budget: Budget) -> Labelled:
        """Some words that the program gets wrong, the shortest first; none if it is right."""


class Examples:
    def __init__(self, alphabet: Vocabulary, labelled: Mapping[Letters, bool]) -> None:
        # Most wrong programs fail on a short word, and then the long ones need not be looked at.
        words = sorted(labelled, key=len)
        self._batches: list[Sample] = []
        while words:
            size = _FIRST_BATCH * 4 ** len(self._batches)
            self._batches.append(Sample(alphabet, {word: labelled[word] for word in words[:size]}))
            del words[:size]

    def mistakes(self, tree: Tree, budget: Budget) -> Labelled:
        found = (batch.mistakes(tree, _MISTAKES_AT_ONCE) for batch in self._batches)
        return next(filter(None, found), {})


class Target:
    """A language, about which the verifier answers. Only words in `domain` count, and the
    language must have no others."""

    def __init__(self, alphabet: Vocabulary, language: Program | Dfa, domain: Tree = TRUE) -> None:
        self.alphabet = alphabet
        self.maybe_not_shortest: set[Letters] = set()
        """Mistakes for which the same program may have a shorter one."""
        self._language, self._domain = language, domain
        self._renumbered = language.alphabet.encode(alphabet.tokens, allow_foreign=True)
        self.short_words: Labelled = {}
        """Every word up to some length."""
        for length in count():
            words = list(product(range(len(alphabet)), repeat=length))
            labels = self.accepts(np.array(words, np.int64).reshape(len(words), length))
            self.short_words.update(zip(words, labels.tolist(), strict=True))
            if len(words) * len(alphabet) > _SHORT_WORDS or length == _LONGEST_SHORT_WORD:
                break
        self._sample = Sample(alphabet, self.short_words)

    def mistakes(self, tree: Tree, budget: Budget) -> Labelled:
        tree = joined(op.And(), self._domain, tree)
        if found := self._sample.mistakes(tree, _MISTAKES_AT_ONCE):
            return found
        outcome = self.compare(program_of(tree, self.alphabet), budget)
        if outcome.verdict == "equivalent":
            return {}
        if outcome.witness is None or length_of(outcome.witness) > MAX_WITNESS:
            raise UndecidedError
        numbers = self.alphabet.encode(spell_out(outcome.witness))
        word = tuple(numbers.tolist())
        if not outcome.shortest:
            self.maybe_not_shortest.add(word)
        return {word: bool(self.accepts(numbers[None])[0])}

    def compare(self, program: Program, budget: Budget) -> Outcome:
        seconds = max(_LEAST_SECONDS_TO_COMPARE, budget.seconds_left / 2)
        return compare(program, self._language, seconds=seconds, letters=self.alphabet.tokens)

    def accepts(self, words: Ints) -> Bools:
        if isinstance(self._language, Dfa):
            return self._language.accepts(self._renumbered[words])
        return accepts(self._language, self._renumbered[words])
