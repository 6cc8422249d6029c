"""Count, mode, the parity scratchpads and Boolean AND, from Zhou et al. (2024)."""

import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from lengthgen.core.vocabulary import BOS, EOS, SEP, Bools, Ints
from lengthgen.crasp import parse
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task import algorithmic_programs
from lengthgen.task.algorithmic import BITS, AlgorithmicTask, Parity, bits_with
from lengthgen.task.base import Baseline
from lengthgen.task.catalogue.programs.boolean_and import boolean_and
from lengthgen.task.catalogue.programs.count import count
from lengthgen.task.catalogue.programs.mode import mode
from lengthgen.task.catalogue.programs.parity_scratchpad import EVEN, ODD, parity_scratchpad
from lengthgen.task.claims import Claim, NoRasplProgram, Solved, SolvedInRaspl
from lengthgen.task.formats.hints import HINT_CODES, HINTS, hint_slices, rising_hints
from lengthgen.task.layout import UNSCORED, Examples, NextToken, left_justified, padded
from lengthgen.task.min_degree import min_degree_interpolator

_MAX_INTERPOLATED_BITS = 500


class Count(AlgorithmicTask):
    """Its other inputs are contexts that are no valid counts, each probing one prediction."""

    usual_pe = "learned"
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
        last = first + length - 1
        if not self.spec.inputs:
            return Examples(np.hstack([first, last]), first + np.arange(length))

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


class _EndsInItsAnswer(AlgorithmicTask):
    """Any tokens before the last are a scratchpad."""

    scores_final_answer = True

    def final_answer(self, written: Ints) -> Ints:
        return written[-1:]


class Mode(_EndsInItsAnswer):
    usual_pe = "learned"
    train_length = 20
    SYMBOLS_PER_EXAMPLE = 5
    FORMATS: ClassVar = {
        "plain": "",
        "scratchpad_sorted": " First come each count and its letter, by rising count.",
        "scratchpad_appearance": " First come each letter and its count, in order of appearance.",
    }

    def __init__(self, spec: TaskSpec) -> None:
        summary = "The commonest letter, where each example draws on 5 out of 52."
        self._plain = spec.format == "plain"
        extra = "" if self._plain else string.digits
        super().__init__(
            spec, summary + self.FORMATS[str(spec.format)], string.ascii_letters, extra
        )
        self.scores_final_answer = not self._plain
        self.raspl_program = mode if self._plain else None

    def longest_answer(self, length: int) -> int:
        return 1 if self._plain else 1 + self.SYMBOLS_PER_EXAMPLE * (1 + len(str(length)))

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        symbols, rows = self.SYMBOLS_PER_EXAMPLE, np.arange(count)
        picks = rng.integers(symbols, size=(count, length))
        tallies = (picks[:, :, None] == np.arange(symbols)).sum(axis=1)
        second, best = np.argsort(tallies + rng.random(tallies.shape), axis=1)[:, -2:].T
        # A tie is broken by turning one occurrence of the runner-up into the winner.
        tied = rows[tallies[rows, second] == tallies[rows, best]]
        occurrence = ((picks == second[:, None]) * (1 + rng.random(picks.shape))).argmax(axis=1)
        picks[tied, occurrence[tied]] = best[tied]

        letters = rng.random((count, len(self.alphabet))).argsort(axis=1)
        prompts = np.take_along_axis(letters, picks, axis=1)
        if self._plain:
            return Examples(prompts, letters[rows, best, None])
        pads = (self.scratchpad(self.alphabet.decode(prompt)) for prompt in prompts)
        return Examples(prompts, padded([self.vocabulary.encode(pad) for pad in pads]))

    def scratchpad(self, prompt: Sequence[str]) -> str:
        """One character for each token."""
        tallies = Counter(prompt)
        rising = sorted(tallies, key=tallies.__getitem__)
        if self.spec.format == "scratchpad_sorted":
            return "".join(f"{tallies[letter]}{letter}" for letter in rising) + rising[-1]
        return "".join(f"{letter}{tallies[letter]}" for letter in tallies) + rising[-1]

    def claim(self, *, positions: bool) -> Claim:
        if self._plain:
            return Solved(algorithmic_programs.majority(self.alphabet.tokens))
        return NoRasplProgram(
            "The scratchpad writes counts in decimal digits, which takes arithmetic on a selector "
            "width, and RASP-L has none."
        )


class ParityScratchpad(_EndsInItsAnswer):
    usual_pe = "learned"
    train_length = 16
    longest = len(HINTS)
    inputs = MappingProxyType({"consecutive_hints": "the hints are a run without gaps"})
    stress_tests = tuple(inputs)
    raspl_codes = MappingProxyType({"+": EVEN, "-": ODD, **HINT_CODES})

    def __init__(self, spec: TaskSpec) -> None:
        description = (
            "Parity with a hint before each bit. The answer starts at even (`+`), then gives the "
            "hint of each 1 and the parity so far."
        )
        super().__init__(spec, description, [*BITS, *HINTS], extra="+-")
        self.raspl_program = parity_scratchpad

    def prompt_size(self, length: int) -> int:
        return 2 * length

    def longest_answer(self, length: int) -> int:
        return 2 * length + 1

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        bits = bits_with(rng.integers(length + 1, size=count), length, rng)
        draw_hints = hint_slices if self.spec.inputs else rising_hints
        return self.worked(bits, draw_hints(self.vocabulary, length, count, rng))

    def worked(self, bits: Ints, hints: Ints) -> Examples:
        count = len(bits)
        signs = self.vocabulary.encode(["+", "-"])
        steps = np.stack([hints, signs[np.cumsum(bits, axis=1) % 2]], axis=2)
        steps = np.where(bits[:, :, None], steps, UNSCORED).reshape(count, -1)
        answers = np.hstack(
            [np.full((count, 1), signs[0]), left_justified(steps, steps != UNSCORED)]
        )
        return Examples(np.stack([hints, bits], axis=2).reshape(count, -1), answers)

    def claim(self, *, positions: bool) -> Claim:
        return SolvedInRaspl(parity_scratchpad)


class ParityBySum(_EndsInItsAnswer):
    usual_pe = "learned"
    train_length = ParityScratchpad.train_length

    def __init__(self, spec: TaskSpec) -> None:
        description = "The number of 1s modulo 10, a comma, and then their parity."
        super().__init__(spec, description, BITS, extra=[*string.digits, ","])

    def longest_answer(self, length: int) -> int:
        return 3

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        ones = rng.integers(length + 1, size=count)
        digits, comma = self.vocabulary.encode(list(string.digits)), self.vocabulary[","]
        answers = np.stack([digits[ones % 10], np.full(count, comma), digits[ones % 2]], axis=1)
        return Examples(bits_with(ones, length, rng), answers)

    def claim(self, *, positions: bool) -> Claim:
        argument = f"The answer's first digit gives the parity away. {Parity.PROOF.argument}"
        return replace(Parity.PROOF, argument=argument)


class BooleanAnd(AlgorithmicTask):
    """As in the paper it has one training length, and what shifts is the place of the 0."""

    usual_pe = "learned"
    train_length = 20
    shortest = 2
    inputs = MappingProxyType(
        {"late_zero": "the 0 is in the last quarter, where training never has it"}
    )
    stress_tests = tuple(inputs)

    def __init__(self, spec: TaskSpec) -> None:
        description = (
            "Whether all bits are 1. Half the inputs have one 0, never in the last quarter."
        )
        super().__init__(spec, description, BITS)
        self.raspl_program = boolean_and

    def mixture(self, lengths: range) -> dict[int, float]:
        return {lengths[-1]: 1.0}

    @staticmethod
    def _early_places(length: int) -> int:
        return length - max(1, length // 4)

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        early = self._early_places(length)
        places = rng.integers(
            *((early, length) if self.spec.inputs else (0, early)), size=(count, 1)
        )
        answers = rng.permutation(np.arange(count) + rng.integers(2))[:, None] % 2
        return Examples(np.where(np.arange(length) == places, answers, 1), answers)

    def baseline(self, train_length: int) -> Baseline | None:
        if train_length > _MAX_INTERPOLATED_BITS:
            return None
        zeros = np.arange(-1, self._early_places(train_length))[:, None]
        every_training_input = np.not_equal(np.arange(train_length), zeros).astype(np.int64)
        function = min_degree_interpolator(every_training_input, every_training_input.min(axis=1))
        return Baseline(
            "the minimum-degree interpolator", lambda prompts: function(prompts)[:, None]
        )

    def claim(self, *, positions: bool) -> Claim:
        return Solved(
            parse(
                'ALPHABET: 0 1 "<sep>"\n'
                'NEXT "0" = "<sep>" & #"0" > 0\n'
                'NEXT "1" = "<sep>" & #"0" = 0\n'
                'NEXT "<eos>" = #"<sep>" > 0 & !"<sep>"\n'
            )
        )
