"""Counting from one number to another, from Zhou et al. (2024)."""

from types import MappingProxyType

import numpy as np

from lengthgen.core.vocabulary import BOS, EOS, SEP, Bools, Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import AlgorithmicTask
from lengthgen.task.catalogue import Entries
from lengthgen.task.catalogue.programs.count import count
from lengthgen.task.claims import Claim, SolvedInRaspl
from lengthgen.task.domain import Case, Domain, Numbers, OneByOne, in_a_row, put_in_a_row
from lengthgen.task.layout import Examples, NextToken
from lengthgen.task.recipes import Changes, Tuning, sized, zhou

_FAST = Changes(
    width=64, steps=6_000, learning_rate=0.01, muon_rate=0.01, weight_decay=0.3, curriculum=0
)
"""With less decay, some seeds stop at a number further from the last than any in training."""


class Count(AlgorithmicTask):
    """Its other inputs are contexts that are no valid counts, each probing one prediction."""

    usual_pe = "learned"
    tuning = Tuning(
        fast=_FAST,
        paper=zhou(sized(6, 8, 64, 1e-3)),
    )
    longest = 155
    inputs = MappingProxyType(
        {
            "start_on_first": "after random numbers and a prompt, the first number comes next",
            "increment": "after a prompt and random numbers, the last one's successor comes next",
            "end_on_last": "after random numbers that end in the prompt's last, `<eos>` comes next",
            "end_only_on_last": "after random numbers that do not, anything but `<eos>` comes next",
        }
    )
    stress_tests = tuple(inputs)

    def __init__(self, spec: TaskSpec) -> None:
        numbers = [str(number) for number in range(self.longest)]
        super().__init__(
            spec, "The numbers from a first to a last; the length is how many.", numbers
        )
        self.raspl_program = count
        if spec.inputs:
            self.layout = NextToken()

    def prompt_size(self, length: int) -> int:
        return length + 4 if self.spec.inputs else 2

    def longest_answer(self, length: int) -> int:
        return 0 if self.spec.inputs else length

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        first = rng.integers(self.longest - length + 1, size=(count, 1))
        if not self.spec.inputs:
            return _counting(first, length)

        last = first + length - 1
        bos, sep, eos = (np.full_like(first, self.vocabulary[each]) for each in (BOS, SEP, EOS))
        # Never the last number, nor the largest, which has no successor.
        noise = rng.integers(self.longest - 2, size=(count, length))
        noise += noise >= last
        prompt = np.hstack([bos, first, last, sep])
        if self.spec.inputs == "start_on_first":
            return Examples(np.hstack([noise, prompt]), first)
        if self.spec.inputs == "end_on_last":
            return Examples(np.hstack([prompt, noise[:, 1:], last]), eos)
        return Examples(np.hstack([prompt, noise]), noise[:, -1:] + 1)

    def is_right(self, chosen: Ints, targets: Ints) -> Bools:
        if self.spec.inputs == "end_only_on_last":
            return np.not_equal(chosen, self.vocabulary[EOS])
        return super().is_right(chosen, targets)

    def claim(self, *, positions: bool) -> Claim:
        return SolvedInRaspl(count)

    def domain(self, longest: int) -> Domain | None:
        return None if self.spec.inputs else _Counts(len(self.alphabet))


def _counting(first: Ints, length: int) -> Examples:
    numbers = first + np.arange(length)
    return Examples(numbers[:, [0, -1]], numbers)


class _Counts(OneByOne):
    """The word is the answer."""

    def case(self, word: Ints) -> Case | None:
        (prompt,), (answer,) = _counting(word[None, :1], len(word))
        return Case.of(len(word), prompt, answer) if np.array_equal(word, answer) else None

    def word_of(self, prompt: Numbers) -> Ints:
        return np.arange(prompt[0], prompt[1] + 1)

    def viable(self, prefixes: Ints, size: int, length: int) -> Bools:
        return in_a_row(prefixes, size, self.symbols)

    def repaired(self, words: Ints, rng: np.random.Generator) -> Ints:
        return put_in_a_row(words, self.symbols)


ENTRIES: Entries = {"count": {"plain": Count}}
