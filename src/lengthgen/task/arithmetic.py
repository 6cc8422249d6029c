"""Addition and multiplication in the formats of Hou et al. (2025)."""

import string
from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from lengthgen.core.vocabulary import Ints
from lengthgen.raspl import Seq
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.claims import Claim
from lengthgen.task.formats.trace import MUST_COPY, REPEATS, LinedTask, plant_repeats
from lengthgen.turing import adding, arithmetic
from lengthgen.turing.arithmetic import MARKED_DIGITS, USED_UP, Problem, Product, Sum

_WITH_WORKING = {
    "scratchpad": " First come the carry and the digit of each column.",
    "turing": " A line for each column copies the digits that are left and the result so far.",
}


class _Arithmetic(LinedTask):
    def __init__(self, spec: TaskSpec, summary: str, sign: str, marks: str = "") -> None:
        extra = {"scratchpad": "(,)", "turing": f"(,){MARKED_DIGITS}{USED_UP}{marks}"}
        super().__init__(spec, summary, string.digits + sign, extra.get(str(spec.format), ""))
        self.scores_final_answer = spec.format in _WITH_WORKING

    @abstractmethod
    def _problem(self, length: int, rng: np.random.Generator) -> Problem: ...

    @abstractmethod
    def _largest(self, length: int) -> Problem: ...

    def _lines(self, length: int, rng: np.random.Generator) -> Iterator[str]:
        return self.worked(self._problem(length, rng))

    def _widest(self, length: int) -> Iterator[str]:
        return self.worked(self._largest(length))

    def worked(self, problem: Problem) -> Iterator[str]:
        yield str(problem)
        if self.spec.format == "turing":
            yield from arithmetic.turing_lines(problem)
        elif self.spec.format == "scratchpad":
            yield from arithmetic.scratchpad_lines(problem)
        else:
            yield arithmetic.result(problem)

    def claim(self, *, positions: bool) -> Claim:
        return MUST_COPY


class ColumnAddition(_Arithmetic):
    """The length is the number of digits of both addends."""

    FORMATS: ClassVar = {"direct": " Nothing is padded.", **_WITH_WORKING}
    inputs = MappingProxyType(
        {
            "unequal": "one addend has a uniform number of digits, up to the other's",
            "hard_carry": "a carry chain through every column",
            "nines": "99...9 + 1",
            **REPEATS,
            "mixed": "`repeats`, and one prompt in ten `unequal` too",
        }
    )

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec, "The sum of two decimal numbers.", "+")
        self.raspl_codes = {token: number for number, token in enumerate(adding.TOKENS)}

    def ngram_program(self, n: int) -> partial[Seq] | None:
        return partial(adding.add, n=n) if self.newline else None

    def _largest(self, length: int) -> Sum:
        return Sum("9" * length, "9" * length)

    def _problem(self, length: int, rng: np.random.Generator) -> Sum:
        if self.spec.inputs == "nines":
            return Sum("9" * length, "1")
        digits = rng.integers(10, size=(2, length))
        if self.spec.inputs in ("repeats", "mixed"):
            _plant_in_addition(digits, rng)
        elif self.spec.inputs == "hard_carry":
            digits[0, [0, -1]] = rng.integers(1, 9, size=2)
            digits[1] = 9 - digits[0]
            digits[1, -1] += rng.integers(1, digits[0, -1] + 1)
        addends = list(digits)
        if self.spec.inputs == "unequal" or (self.spec.inputs == "mixed" and not rng.integers(10)):
            shorter = rng.integers(2)
            addends[shorter] = addends[shorter][rng.integers(length) :]
        return Sum(*(_number(each, rng) for each in addends))


class Multiplication(_Arithmetic):
    """The length is the number of digits of the multiplicand."""

    FORMATS: ClassVar = {"plain": "", **_WITH_WORKING}
    inputs = MappingProxyType({"nines": "every digit is 9", **REPEATS})

    def __init__(self, spec: TaskSpec, *, digits: int) -> None:
        summary = f"The product of a decimal number and one of {digits} digit{'s' * (digits > 1)}."
        super().__init__(spec, summary, "*", "~")
        self.digits = digits

    def _largest(self, length: int) -> Product:
        return Product("9" * length, "9" * self.digits)

    def _problem(self, length: int, rng: np.random.Generator) -> Product:
        if self.spec.inputs == "nines":
            return self._largest(length)
        digits = rng.integers(10, size=length)
        if self.spec.inputs == "repeats":
            plant_repeats(digits, rng)
        multiplier = rng.integers(10 ** (self.digits - 1), 10**self.digits)
        return Product(_number(digits, rng), str(multiplier))


def _plant_in_addition(addends: Ints, rng: np.random.Generator) -> None:
    """Repeats within each addend, across the two, or within the first addend and the sum."""
    where = ("within", "across", "sum")[rng.integers(3)]
    for part in [addends.reshape(-1)] if where == "across" else addends:
        plant_repeats(part, rng)
    if where == "sum":  # the second row becomes the sum, by giving way to the difference
        borrow = 0
        for place in reversed(range(addends.shape[1])):
            borrow, addends[1, place] = divmod(addends[1, place] - addends[0, place] + borrow, 10)


def _number(digits: Ints, rng: np.random.Generator) -> str:
    """The digits as text, with another in place of a leading 0."""
    if len(digits) > 1 and digits[0] == 0:
        digits[0] = rng.integers(1, 10)
    return "".join(map(str, digits.tolist()))
