"""Decimal addition, in the formats of Zhou et al. (2024) and of Hou et al. (2025)."""

import string
from functools import partial
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from lengthgen.core.vocabulary import Ints
from lengthgen.raspl import Seq
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task import coupling
from lengthgen.task.algorithmic import AlgorithmicTask
from lengthgen.task.catalogue import Entries
from lengthgen.task.catalogue.programs import hinted
from lengthgen.task.catalogue.programs.addition import PLUS, addition_forward, addition_reverse
from lengthgen.task.claims import Claim, SolvedInRaspl
from lengthgen.task.domain import Case, Domain, Numbers
from lengthgen.task.formats.arithmetic import (
    FEW_DIGITS,
    SUM_PROOF,
    WITH_WORKING,
    ColumnArithmetic,
    HintedSum,
    Sums,
    number_text,
)
from lengthgen.task.formats.hinted_words import HintedWords
from lengthgen.task.formats.hints import HINT_CODES, HINTS, hint_slices, rising_hints
from lengthgen.task.formats.rewritten import HINTED, HintSource, plain_spec
from lengthgen.task.formats.trace import REPEATS, plant_repeats
from lengthgen.task.layout import Examples
from lengthgen.task.recipes import Changes, Tuning, sized, zhou
from lengthgen.turing import adding
from lengthgen.turing.arithmetic import Sum

_PAIRS = np.array([(upper, lower) for upper in range(10) for lower in range(10)])
_PAIRS_THAT_CARRY = _PAIRS[_PAIRS.sum(axis=1) > 9]

_WITH_HINTS = Changes(
    log_scaling=False, muon_rate=0.005, curriculum=0.2, packed=True, inputs="mixed"
)
"""A longer sum puts tokens, and hints, further apart than any short one does. Packed contexts show
the model such distances between tokens, and gaps such distances between hints."""
_LOOKING_AHEAD = Changes(layers=4, steps=12_000)
"""With the high digit first, a carry depends on columns that are not yet written."""


class Addition(AlgorithmicTask):
    """The length is the number of digits of the longer operand. Both are padded to one more."""

    usual_pe = "learned"
    train_length = 10
    tuning = Tuning(HINTED | Changes(layers=3, heads=4), zhou(sized(6, 8, 512, 1e-4), steps=30_000))
    raspl_codes = MappingProxyType({"+": PLUS, **HINT_CODES})
    inputs = MappingProxyType(
        {
            "balanced_carry": "a carry chain of uniform length, at a random place",
            "hard_carry": "a carry chain through every column",
        }
    )
    stress_tests = ("hard_carry",)
    FORMATS: ClassVar = {
        "plain": ("", None),
        "reverse": (" The sum has its low digit first.", None),
        "hints_forward": (" Each digit follows a hint for its column.", addition_forward),
        "hints_reverse": (" Each digit follows a hint, and the sum is reversed.", addition_reverse),
    }

    def __init__(self, spec: TaskSpec) -> None:
        remark, program = self.FORMATS[str(spec.format)]
        self.hinted = program is not None
        if self.hinted:
            mixed = "half are `balanced_carry`, and half have gaps between their hints"
            self.inputs = MappingProxyType({**self.inputs, "mixed": mixed})
        letters = [*string.digits, "+", *(HINTS if self.hinted else ())]
        super().__init__(spec, f"The sum of two decimal numbers.{remark}", letters)
        self.raspl_program = program
        self.longest = len(HINTS) - 1 if self.hinted else None
        if self.hinted:
            ahead = _LOOKING_AHEAD if spec.format == "hints_forward" else Changes()
            self.tuning = self.tuning.changed(fast=_WITH_HINTS | ahead)
        else:
            numbered = coupling.backwards if spec.format == "reverse" else coupling.forwards
            self.family, self.position_numbers = "addition", numbered(self.vocabulary, "+")

    def longest_answer(self, length: int) -> int:
        return (length + 1) * (2 if self.hinted else 1)

    def prompt_size(self, length: int) -> int:
        return 2 * self.longest_answer(length) + 1

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        is_mixed = self.spec.inputs == "mixed"
        operands = _operands(None if is_mixed else self.spec.inputs, length, count, rng)
        if not self.hinted:
            return self.worked(operands)
        hints = hint_slices(self.vocabulary, length + 1, count, rng)
        if is_mixed:
            has_chain, has_gaps = rng.random((2, count, 1)) < 0.5
            operands = np.where(
                has_chain, _operands("balanced_carry", length, count, rng), operands
            )
            hints = np.where(has_gaps, rising_hints(self.vocabulary, length + 1, count, rng), hints)
        return self.worked(operands, hints)

    def worked(self, operands: Ints, hints: Ints | None = None) -> Examples:
        _, count, length = operands.shape
        upper, lower = np.pad(operands, ((0, 0), (0, 0), (1, 0)))
        total = upper + lower
        for column in range(length, 0, -1):
            total[:, column - 1] += total[:, column] // 10
        numbers = [upper, lower, total % 10]
        if hints is not None:
            numbers = [np.stack([hints, digits], axis=2) for digits in numbers]
        if self.spec.format in ("reverse", "hints_reverse"):
            numbers[2] = numbers[2][:, ::-1]
        first, second, answers = (each.reshape(count, -1) for each in numbers)
        return Examples(
            np.hstack([first, np.full((count, 1), self.alphabet["+"]), second]), answers
        )

    def claim(self, *, positions: bool) -> Claim:
        return SolvedInRaspl(self.raspl_program) if self.raspl_program else SUM_PROOF

    def domain(self, longest: int) -> Domain:
        sums = _PaddedSums(self)
        if not self.hinted:
            return sums

        def with_hints(case: Case, word: Ints, hints: Ints) -> Examples:
            return self.worked(sums.split(word[None]), hints)

        first, gaps = self.vocabulary[HINTS[0]], self.spec.inputs == "mixed"
        return HintedWords(sums, first, with_hints, gaps=gaps, padding=1)


def _operands(inputs: str | None, length: int, count: int, rng: np.random.Generator) -> Ints:
    """Digits with shape (2, count, length), the most significant first."""
    digits = rng.integers(10, size=(2, count, length))
    columns = np.arange(length)
    if inputs is None:
        padding = np.stack([np.zeros(count, np.int64), rng.integers(length, size=count)])
        padding = rng.permuted(padding, axis=0)[:, :, None]
        leading = rng.integers(1, 10, size=digits.shape)
        digits = np.where((columns == padding) & (columns < length - 1), leading, digits)
        return np.where(columns < padding, 0, digits)

    # A chain starts at a column that carries, and runs through columns that sum to 9.
    hard = inputs == "hard_carry"
    chain = rng.integers(length if hard else 0, length + 1, size=(count, 1))
    top = rng.integers(length - chain + 1)
    bottom = top + chain - 1
    digits[1] = np.where((columns >= top) & (columns < bottom), 9 - digits[0], digits[1])
    carrying = rng.choice(_PAIRS_THAT_CARRY, count).T[:, :, None]
    return np.where((columns == bottom) & (chain > 0), carrying, digits)


class _PaddedSums(Sums):
    def __init__(self, task: Addition) -> None:
        super().__init__(task, 10)
        self._task = task

    def case(self, word: Ints) -> Case | None:
        # Chains at a random place are drawn with any digits, so also with two leading zeros.
        if self._task.spec.inputs not in ("balanced_carry", "mixed") and not self._operands(word):
            return None
        prompts, answers = self._task.worked(self.split(word[None]))
        return Case.of(len(word), prompts[0], answers[0])

    def word_of(self, prompt: Numbers) -> Ints:
        return super().word_of(prompt)[1:]


class HintedDecimalSum(HintedSum):
    base = 10
    train_length = Addition.train_length
    longest = len(HINTS) - 1

    def __init__(self, spec: TaskSpec) -> None:
        summary = "The sum of two decimal numbers."
        super().__init__(spec, Addition(plain_spec(spec)), summary, hinted.hinted_sum)
        self.tuning = self.tuning.changed(fast=Changes(steps=3_000))

    def longest_answer(self, length: int) -> int:
        return 2 * (length + 1)

    def rewrite(self, examples: Examples, hints_for: HintSource) -> Examples:
        width = examples.answers.shape[1]
        return self._columns(examples.prompts[:, :width], examples.prompts[:, -width:], hints_for)


class ColumnAddition(ColumnArithmetic):
    """The length is the number of digits of both addends."""

    FORMATS: ClassVar = {"direct": " Nothing is padded.", **WITH_WORKING}
    tuning = ColumnArithmetic.tuning.changed(
        fast=Changes(steps=32_000), paper=Changes(inputs="unequal")
    )
    inputs = MappingProxyType(
        {
            "unequal": "one addend has a uniform number of digits, up to the other's",
            "hard_carry": "a carry chain through every column",
            "nines": "99...9 + 1",
            **REPEATS,
            "mixed": "`repeats`, and one prompt in ten `unequal` too",
            "few_digits": f"`mixed`, and {FEW_DIGITS}",
        }
    )

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec, "The sum of two decimal numbers.", "+")
        self.raspl_codes = {token: number for number, token in enumerate(adding.TOKENS)}

    def ngram_program(self, n: int) -> partial[Seq] | None:
        return partial(adding.add, n=n) if self.writes_every_line else None

    def _largest(self, length: int) -> Sum:
        return Sum("9" * length, "9" * length)

    def _problem(self, length: int, rng: np.random.Generator) -> Sum:
        if self.spec.inputs == "nines":
            return Sum("9" * length, "1")
        is_mixed = self.spec.inputs in ("mixed", "few_digits")
        digits = self._digits(2 * length, rng).reshape(2, length)
        if is_mixed or self.spec.inputs == "repeats":
            _plant_repeats_in_sum(digits, rng)
        elif self.spec.inputs == "hard_carry":
            digits[0, [0, -1]] = rng.integers(1, 9, size=2)
            digits[1] = 9 - digits[0]
            digits[1, -1] += rng.integers(1, digits[0, -1] + 1)
        addends = list(digits)
        if self.spec.inputs == "unequal" or (is_mixed and not rng.integers(10)):
            shorter = rng.integers(2)
            addends[shorter] = addends[shorter][rng.integers(length) :]
        return Sum(*(number_text(each, rng) for each in addends))

    def domain(self, longest: int) -> Domain:
        return _ColumnSums(self)


def _plant_repeats_in_sum(addends: Ints, rng: np.random.Generator) -> None:
    """Repeats within each addend, across the two, or within the first addend and the sum."""
    where = ("within", "across", "sum")[rng.integers(3)]
    for part in [addends.reshape(-1)] if where == "across" else addends:
        plant_repeats(part, rng)
    if where == "sum":  # the second row becomes the sum, by giving way to the difference
        borrow = 0
        for place in reversed(range(addends.shape[1])):
            borrow, addends[1, place] = divmod(addends[1, place] - addends[0, place] + borrow, 10)


class _ColumnSums(Sums):
    def __init__(self, task: ColumnAddition) -> None:
        super().__init__(task, 10)
        self._task = task
        self._may_be_unequal = task.spec.inputs in ("unequal", "nines", "mixed", "few_digits")

    def case(self, word: Ints) -> Case | None:
        operands = self._operands(word)
        if not operands or not (self._may_be_unequal or len(operands[0]) == len(operands[1])):
            return None
        return self._task.case(Sum(*operands), len(word))


ENTRIES: Entries = {
    "addition": {
        **dict.fromkeys(Addition.FORMATS, Addition),
        "hints_carry": HintedDecimalSum,
        **dict.fromkeys(ColumnAddition.FORMATS, ColumnAddition),
    }
}
