"""Multiplication by a number of one or three digits, from Hou et al. (2025)."""

from functools import partial
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.core.wording import counted
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.catalogue import Entries
from lengthgen.task.domain import Case, Domain, Numbers, OneByOne
from lengthgen.task.formats.arithmetic import (
    FEW_DIGITS,
    WITH_WORKING,
    ColumnArithmetic,
    as_text,
    number_text,
)
from lengthgen.task.formats.trace import REPEATS, plant_repeats
from lengthgen.turing.arithmetic import Product


class Multiplication(ColumnArithmetic):
    """The length is the number of digits of the multiplicand."""

    FORMATS: ClassVar = {"plain": "", **WITH_WORKING}
    inputs = MappingProxyType(
        {
            "nines": "every digit is 9",
            **REPEATS,
            "few_digits": f"`repeats`, and {FEW_DIGITS}; in half, that is so of the product",
        }
    )

    def __init__(self, spec: TaskSpec, *, digits: int) -> None:
        summary = f"The product of a decimal number and one of {counted(digits, 'digit')}."
        super().__init__(spec, summary, "*", "~")
        self.digits = digits

    def _largest(self, length: int) -> Product:
        return Product("9" * length, "9" * self.digits)

    def _problem(self, length: int, rng: np.random.Generator) -> Product:
        if self.spec.inputs == "nines":
            return self._largest(length)
        digits = self._digits(length, rng)
        if self.spec.inputs:
            plant_repeats(digits, rng)
        multiplier = int(rng.integers(10 ** (self.digits - 1), 10**self.digits))
        multiplicand = number_text(digits, rng)
        if self.spec.inputs == "few_digits" and rng.integers(2):  # the product begins like this
            multiplicand = _quotient(digits, multiplier)
        return Product(multiplicand, str(multiplier))

    def domain(self, longest: int) -> Domain:
        return _Products(self)


def _quotient(dividend: Ints, divisor: int) -> str:
    """As many leading digits as the dividend has. `int` refuses a text of thousands of digits."""
    digits, remainder = "", 0
    for digit in dividend.tolist() + [0] * len(str(divisor)):
        quotient, remainder = divmod(10 * remainder + digit, divisor)
        digits += str(quotient)
    return digits.lstrip("0")[: len(dividend)] or "0"


class _Products(OneByOne):
    """Every digit of the multiplicand stands with the whole multiplier."""

    def __init__(self, task: Multiplication) -> None:
        self._task = task
        self._least = 10 ** (task.digits - 1)
        super().__init__(10, 9 * self._least)

    def case(self, word: Ints) -> Case | None:
        digits, multipliers = self.split(word)
        if (len(word) > 1 and digits[0] == 0) or np.ptp(multipliers):
            return None
        problem = Product(as_text(digits), str(self._least + multipliers[0]))
        return self._task.case(problem, len(word))

    def word_of(self, prompt: Numbers) -> Ints:
        digits = np.array(prompt[: -1 - self._task.digits])
        multiplier = int(as_text(np.array(prompt[-self._task.digits :])))
        return self.joined([digits, np.full_like(digits, multiplier - self._least)])

    def viable(self, prefixes: Ints, size: int, length: int) -> Bools:
        return np.asarray(np.ptp(self.split(prefixes)[1], axis=1) == 0)

    def repaired(self, words: Ints, rng: np.random.Generator) -> Ints:
        digits, multipliers = self.split(words)
        kept = multipliers[:, rng.integers(words.shape[1]), None]
        return self.joined([digits, np.broadcast_to(kept, digits.shape)])


ENTRIES: Entries = {
    f"multiplication_{digits}": dict.fromkeys(
        Multiplication.FORMATS, partial(Multiplication, digits=digits)
    )
    for digits in (1, 3)
}
