"""The commonest letter, from Huang et al. (2025)."""

import string
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from lengthgen.core.vocabulary import EOS, SEP, Bools, Ints
from lengthgen.crasp import Builder, Program, any_of, count, maximum, parse, position_mod
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import BITS, CountingTask, bits_with
from lengthgen.task.base import Decision
from lengthgen.task.catalogue import Entries
from lengthgen.task.claims import Claim, Open, Solved
from lengthgen.task.recipes import FEW_STATES, VOTING, Changes, Tuning, huang_large, sized


class Majority(CountingTask):
    tuning = Tuning(
        fast=VOTING,
        paper=sized(1, 2, 256, 1e-3),
        paper_without_positions=sized(1, 1, 64, 1e-3),
    )

    def __init__(self, spec: TaskSpec) -> None:
        description = "The commonest of 26 letters, in a string without ties."
        super().__init__(spec, description, string.ascii_lowercase)

    def prompts(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        prompts, tied = np.empty((count, length), np.int64), np.arange(count)
        # Ends quickly: a draw is free of ties at least once in 26, the worst case being length 2.
        while len(tied):
            prompts[tied] = rng.integers(len(self.alphabet), size=(len(tied), length))
            tied = tied[~self.valid(prompts[tied])]
        return prompts

    def valid(self, prompts: Ints) -> Bools:
        return has_one_winner(tallies(prompts, len(self.alphabet)))

    def answers(self, prompts: Ints) -> Ints:
        return commonest(prompts, len(self.alphabet))

    def claim(self, *, positions: bool) -> Claim:
        return Solved(majority_program(self.alphabet.tokens))


class _BitStrands(CountingTask):
    """The commoner bit of each of some interleaved bit strings, none of which has a tie."""

    strands: ClassVar[int]

    def has_length(self, length: int) -> bool:
        return length > 0 and length % self.strands == 0

    def longest_answer(self, length: int) -> int:
        return self.strands

    def prompts(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        each = length // self.strands
        ones = rng.choice([n for n in range(each + 1) if 2 * n != each], (count, self.strands))
        return bits_with(ones, each, rng).transpose(0, 2, 1).reshape(count, length)

    def _leads(self, prompts: Ints) -> Ints:
        """By how many the 1s of each strand outnumber its 0s."""
        count, length = prompts.shape
        signs = (2 * prompts - 1).reshape(count, length // self.strands, self.strands)
        return np.asarray(signs.sum(axis=1))

    def valid(self, prompts: Ints) -> Bools:
        if not self.has_length(prompts.shape[1]):
            return np.zeros(len(prompts), bool)
        return np.asarray(self._leads(prompts).all(axis=1))

    def answers(self, prompts: Ints) -> Ints:
        return (self._leads(prompts) > 0).astype(np.int64)


class BinaryMajority(_BitStrands):
    strands = 1
    tuning = Tuning(
        fast=Changes(layers=1, heads=1, width=16, steps=2_000, jitter=True),
        paper=sized(1, 1, 16, 1e-3),
    )

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec, "The commoner bit of a bit string without ties.", BITS)

    def claim(self, *, positions: bool) -> Claim:
        return Solved(majority_program(BITS))

    def decision(self) -> Decision:
        return Decision(*(parse(f"ALPHABET: 0 1\nOut = #1 {each} #0") for each in (">", "!=")))


class InterleavedMajority(_BitStrands):
    strands = 3
    tuning = Tuning(FEW_STATES, sized(2, 4, 256, 1e-4), huang_large(1e-4))

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec, "The commoner bit of each of three interleaved bit strings.", BITS)

    def claim(self, *, positions: bool) -> Claim:
        if positions:
            return Solved(interleaved_program(self.strands))
        return Open(
            "Huang et al. (2025) found no program without positions, and no proof that none exists."
        )


def tallies(words: Ints, letters: int) -> Ints:
    """How often each word has each letter."""
    cells = (words + letters * np.arange(len(words))[:, None]).ravel()
    return np.bincount(cells, minlength=letters * len(words)).reshape(-1, letters)


def commonest(words: Ints, letters: int) -> Ints:
    return np.asarray(tallies(words, letters).argmax(axis=1, keepdims=True))


def has_one_winner(counts: Ints) -> Bools:
    return np.asarray((counts == counts.max(axis=1, keepdims=True)).sum(axis=1) == 1)


def majority_program(letters: Sequence[str]) -> Program:
    builder = Builder([*letters, SEP])
    separator = builder.letter(SEP)
    most = builder.rule("Most", maximum(*(count(builder.letter(each)) for each in letters)))
    for letter in letters:
        builder.next(letter, separator & (count(builder.letter(letter)) == most))
    builder.next(EOS, (count(separator) > 0) & ~separator)
    return builder.build()


def interleaved_program(
    strands: int, bits: Sequence[str] = BITS, ties: str | None = None
) -> Program:
    """`ties` is the answer where a strand has both bits equally often, if it ever does."""
    builder = Builder([*bits, SEP])
    in_prompt = builder.rule("Prompt", count(builder.letter(SEP)) == 0)
    written = builder.rule("Written", count(~in_prompt) - 1, comment="answer bits so far")
    leads = []
    for strand in range(strands):
        here = builder.rule(f"Strand{strand}", in_prompt & position_mod(strands, strand))
        ones, zeros = (count(here & builder.letter(bit)) for bit in bits[::-1])
        leads.append(builder.rule(f"Lead{strand}", ones - zeros))
    below, above = int(ties == bits[0]), -int(ties == bits[1])
    builder.next(bits[0], any_of((written == n) & (lead < below) for n, lead in enumerate(leads)))
    builder.next(bits[1], any_of((written == n) & (lead > above) for n, lead in enumerate(leads)))
    builder.next(EOS, written == strands)
    return builder.build()


ENTRIES: Entries = {
    "binary_majority": {"plain": BinaryMajority},
    "binary_majority_interleave": {"plain": InterleavedMajority},
    "majority": {"plain": Majority},
}
