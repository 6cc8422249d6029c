"""Regular languages: sampled exactly, and decided by the theory."""

from functools import cached_property

import numpy as np

from lengthgen.automata.dfa import Dfa, Labelling
from lengthgen.automata.graph import ABSENT
from lengthgen.automata.hard_words import DfaWords
from lengthgen.automata.sampling import WordSampler
from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import ReadAt
from lengthgen.core.vocabulary import EOS, Bools, Ints
from lengthgen.task.claims import Claim, Decidable, Impossible
from lengthgen.task.formats.language import (
    ACCEPT,
    RECOGNITION_OUTPUTS,
    REJECT,
    Language,
    PrefixLabels,
    next_symbol_labels,
)


class RegularLanguage(Language):
    formats = ("recognition", "state", "next", "scratchpad", "transitions")

    def __init__(
        self,
        dfa: Dfa,
        description: str,
        with_positions: Impossible | None = None,
        inputs: str | None = None,
    ) -> None:
        self.dfa = dfa
        self.alphabet = dfa.alphabet
        self.description = description
        self._with_positions = with_positions
        self._samplers = {
            members: WordSampler(dfa.transitions, dfa.accepting == members)
            for members in (True, False)
        }
        self.inputs = {name: each.description for name, each in dfa.inputs.items()}
        if inputs and inputs in dfa.inputs:
            self._samplers[True] = dfa.inputs[inputs].sampler

    @cached_property
    def hard(self) -> DfaWords:
        return DfaWords(self.dfa)

    def automaton(self, length: int) -> tuple[Ints, Bools]:
        return self.dfa.transitions, self.dfa.accepting

    def accepts(self, words: Ints) -> Bools:
        return self.dfa.accepts(words)

    def has_words(self, length: int, *, members: bool) -> bool:
        return self._samplers[members].has_words(length)

    def draw(self, length: int, count: int, rng: np.random.Generator, *, members: bool) -> Ints:
        return self._samplers[members].draw(length, count, rng)

    def prefix_labels(self, format: str) -> PrefixLabels:
        dfa = self.dfa
        if not dfa.live:
            raise LengthgenError(
                f"the language is empty, and the format `{format}` labels prefixes of its words"
            )
        if format == "state":
            names = tuple(f"q{state}" for state in range(len(dfa)))
            live = (names[state] for state in sorted(dfa.live))
            return PrefixLabels(names, {name: frozenset([name]) for name in live}, dfa.states)
        sets = [
            [letter for letter, to in zip(self.alphabet.tokens, row, strict=True) if to in dfa.live]
            for row in dfa.table
        ]
        for state in np.flatnonzero(dfa.accepting):
            sets[state].append(EOS)
        return next_symbol_labels([*self.alphabet.tokens, EOS], sets, dfa.states)

    def claim(self, format: str, read_at: ReadAt, *, positions: bool) -> Claim:
        # With look-back, each format gives membership: a word belongs if every letter was allowed
        # after the one before, and it may end. So one proof covers all three.
        if positions and self._with_positions:
            return self._with_positions
        return Decidable(self.labelling(format))

    def labelling(self, format: str) -> Labelling:
        dfa = self.dfa
        if format == "recognition":
            answers = [ACCEPT if accepting else REJECT for accepting in dfa.accepting]
            return Labelling(self.alphabet, dfa.table, answers, RECOGNITION_OUTPUTS)
        labels = self.prefix_labels(format)
        table = [[target if target in dfa.live else ABSENT for target in row] for row in dfa.table]
        return Labelling(self.alphabet, table, labels.names, labels.outputs)
