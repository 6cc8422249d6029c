"""Decimal addition in the formats of Zhou et al. (2024)."""

import string
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from lengthgen.core.vocabulary import Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import AlgorithmicTask, BinaryAddition
from lengthgen.task.catalogue.programs.addition import PLUS, addition_forward, addition_reverse
from lengthgen.task.claims import Claim, SolvedInRaspl
from lengthgen.task.formats.hints import HINT_CODES, HINTS, hint_slices
from lengthgen.task.layout import Examples

_PAIRS = np.array([(upper, lower) for upper in range(10) for lower in range(10)])
_PAIRS_THAT_CARRY = _PAIRS[_PAIRS.sum(axis=1) > 9]


class Addition(AlgorithmicTask):
    """The length is the number of digits of the longer operand. Both are padded to one more."""

    usual_pe = "learned"
    train_length = 10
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
        "hints_forward": (" Each digit follows a hint for its column.", addition_forward),
        "hints_reverse": (" Each digit follows a hint, and the sum is reversed.", addition_reverse),
    }

    def __init__(self, spec: TaskSpec) -> None:
        remark, program = self.FORMATS[str(spec.format)]
        self.hinted = program is not None
        letters = [*string.digits, "+", *(HINTS if self.hinted else ())]
        super().__init__(spec, f"The sum of two decimal numbers.{remark}", letters)
        self.raspl_program = program
        self.longest = len(HINTS) - 1 if self.hinted else None

    def longest_answer(self, length: int) -> int:
        return (length + 1) * (2 if self.hinted else 1)

    def prompt_size(self, length: int) -> int:
        return 2 * self.longest_answer(length) + 1

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        operands = self._operands(length, count, rng)
        hints = hint_slices(self.vocabulary, length + 1, count, rng) if self.hinted else None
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
        if self.spec.format == "hints_reverse":
            numbers[2] = numbers[2][:, ::-1]
        first, second, answers = (each.reshape(count, -1) for each in numbers)
        return Examples(
            np.hstack([first, np.full((count, 1), self.alphabet["+"]), second]), answers
        )

    def _operands(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        """Digits with shape (2, count, length), the most significant first."""
        digits = rng.integers(10, size=(2, count, length))
        columns = np.arange(length)
        if self.spec.inputs is None:
            padding = np.stack([np.zeros(count, np.int64), rng.integers(length, size=count)])
            padding = rng.permuted(padding, axis=0)[:, :, None]
            leading = rng.integers(1, 10, size=digits.shape)
            digits = np.where((columns == padding) & (columns < length - 1), leading, digits)
            return np.where(columns < padding, 0, digits)

        # A chain starts at a column that carries, and runs through columns that sum to 9.
        hard = self.spec.inputs == "hard_carry"
        chain = rng.integers(length if hard else 0, length + 1, size=(count, 1))
        top = rng.integers(length - chain + 1)
        bottom = top + chain - 1
        digits[1] = np.where((columns >= top) & (columns < bottom), 9 - digits[0], digits[1])
        carrying = rng.choice(_PAIRS_THAT_CARRY, count).T[:, :, None]
        return np.where((columns == bottom) & (chain > 0), carrying, digits)

    def claim(self, *, positions: bool) -> Claim:
        return SolvedInRaspl(self.raspl_program) if self.raspl_program else BinaryAddition.PROOF
