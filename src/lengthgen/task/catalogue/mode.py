"""The commonest of a few letters out of many, with two scratchpads, from Zhou et al. (2024)."""

import string
from collections import Counter
from collections.abc import Sequence

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import StringTask
from lengthgen.task.catalogue import Entries
from lengthgen.task.catalogue.majority import commonest, has_one_winner, majority_program, tallies
from lengthgen.task.catalogue.programs.mode import mode
from lengthgen.task.claims import Claim, Impossible, Solved
from lengthgen.task.domain import Domain, Strings
from lengthgen.task.layout import padded
from lengthgen.task.recipes import VOTING, Changes, Tuning, sized, zhou

_LETTERS_PER_EXAMPLE = 5
_FORMATS = {
    "plain": "",
    "scratchpad_sorted": " First come each count and its letter, by rising count.",
    "scratchpad_appearance": " First come each letter and its count, in order of appearance.",
}
_SCRATCHPADS = Changes(
    heads=4, width=64, steps=10_000, learning_rate=6e-3, muon_rate=0.01, curriculum=0
)


class Mode(StringTask):
    usual_pe = "learned"
    train_length = 20
    tuning = Tuning(paper=zhou(sized(6, 8, 512, 1e-3)))

    def __init__(self, spec: TaskSpec) -> None:
        summary = "The commonest letter, where each example draws on 5 out of 52."
        self._plain = spec.format == "plain"
        extra = "" if self._plain else string.digits
        super().__init__(spec, summary + _FORMATS[str(spec.format)], string.ascii_letters, extra)
        self.scores_final_answer = not self._plain
        if self._plain:
            self.raspl_program = mode
            # In a narrower stream, the tallies of 52 letters blur each other.
            self.tuning = self.tuning.changed(fast=VOTING | Changes(width=128, steps=5_000))
        else:
            self.tuning = self.tuning.changed(fast=_SCRATCHPADS)

    def longest_answer(self, length: int) -> int:
        return 1 if self._plain else 1 + _LETTERS_PER_EXAMPLE * (1 + len(str(length)))

    def prompts(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        picks, rows = rng.integers(_LETTERS_PER_EXAMPLE, size=(count, length)), np.arange(count)
        counts = tallies(picks, _LETTERS_PER_EXAMPLE)
        second, best = np.argsort(counts + rng.random(counts.shape), axis=1)[:, -2:].T
        # A tie is broken by turning one occurrence of the runner-up into the winner.
        tied = rows[counts[rows, second] == counts[rows, best]]
        occurrence = ((picks == second[:, None]) * (1 + rng.random(picks.shape))).argmax(axis=1)
        picks[tied, occurrence[tied]] = best[tied]
        letters = rng.random((count, len(self.alphabet))).argsort(axis=1)
        return np.take_along_axis(letters, picks, axis=1)

    def valid(self, prompts: Ints) -> Bools:
        counts = tallies(prompts, len(self.alphabet))
        are_few = np.count_nonzero(counts, axis=1) <= _LETTERS_PER_EXAMPLE
        return np.asarray(has_one_winner(counts) & are_few)

    def answers(self, prompts: Ints) -> Ints:
        if self._plain:
            return commonest(prompts, len(self.alphabet))
        pads = (self._scratchpad(self.alphabet.decode(prompt)) for prompt in prompts)
        return padded([self.vocabulary.encode(pad) for pad in pads])

    def _scratchpad(self, prompt: Sequence[str]) -> str:
        """One character for each token."""
        counts = Counter(prompt)
        rising = sorted(counts, key=counts.__getitem__)
        if self.spec.format == "scratchpad_sorted":
            return "".join(f"{counts[letter]}{letter}" for letter in rising) + rising[-1]
        return "".join(f"{letter}{counts[letter]}" for letter in counts) + rising[-1]

    def domain(self, longest: int) -> Domain:
        return _FewLetters(len(self.alphabet), self.answers, self.valid)

    def claim(self, *, positions: bool) -> Claim:
        if self._plain:
            return Solved(majority_program(self.alphabet.tokens))
        return Impossible(
            "outside-crasp",
            "The scratchpad writes counts in decimal. Along a run of one letter, every rule of a "
            "program becomes periodic, but the first digit of the run's length never does.",
            "an unrefereed argument of our own",
        )


class _FewLetters(Strings):
    def repaired(self, words: Ints, rng: np.random.Generator) -> Ints:
        """A letter too many gives way to one of the others."""
        words = words.copy()
        for word in words:
            kept = list(dict.fromkeys(word.tolist()))[:_LETTERS_PER_EXAMPLE]
            word[~np.isin(word, kept)] = kept[rng.integers(len(kept))]
        return words


ENTRIES: Entries = {"mode": dict.fromkeys(_FORMATS, Mode)}
