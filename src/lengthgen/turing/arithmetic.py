"""Addition and multiplication, column by column. Each character is one token.

>>> print(*turing_lines(Sum("9758", "467")), sep="  ")
975i+46h(1,5)  97f+4g(1,25)  9h+e(1,225)  j+^(1,0225)  ^+^(0,10225)  10225
>>> print(*scratchpad_lines(Product("386", "7")), sep="  ")
(4,2)(6,0)(2,7)(0,2)  2702
"""

import string
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

MARKED_DIGITS = string.ascii_lowercase[:10]
"""A digit under the head, from `a` for 0 to `j` for 9."""
USED_UP = "^"


class Column(NamedTuple):
    digit: str
    carry: str
    working: str = ""
    """What a Turing Program shows before the carry."""


class Sum(NamedTuple):
    first: str
    second: str

    def __str__(self) -> str:
        return f"{self.first}+{self.second}"

    def remaining(self, place: int) -> str:
        return f"{_marked(self.first, place)}+{_marked(self.second, place)}"

    def columns(self) -> Iterator[Column]:
        place = carry = 0
        while carry or place < max(len(self.first), len(self.second)):
            total = _digit(self.first, place) + _digit(self.second, place) + carry
            carry, digit = divmod(total, 10)
            yield Column(str(digit), str(carry))
            place += 1


class Product(NamedTuple):
    multiplicand: str
    multiplier: str

    def __str__(self) -> str:
        return f"{self.multiplicand}*{self.multiplier}"

    def remaining(self, place: int) -> str:
        return f"{_marked(self.multiplicand, place)}*{self.multiplier}"

    def columns(self) -> Iterator[Column]:
        place = carry = 0
        width = len(self.multiplier)
        while carry or place < len(self.multiplicand):
            product = _digit(self.multiplicand, place) * int(self.multiplier)
            carry, digit = divmod(product + carry, 10)
            yield Column(str(digit), f"{carry:0{width}}", f"{product:0{width + 1}}~")
            place += 1


Problem: TypeAlias = Sum | Product


def result(problem: Problem) -> str:
    return "".join(column.digit for column in problem.columns())[::-1]


def scratchpad_lines(problem: Problem) -> Iterator[str]:
    """The carry and the digit of each column, and then the result."""
    yield "".join(f"({column.carry},{column.digit})" for column in problem.columns())
    yield result(problem)


def turing_lines(problem: Problem) -> Iterator[str]:
    """For each column, the digits left, the carry and the result so far; then the result."""
    so_far = ""
    for place, column in enumerate(problem.columns()):
        so_far = column.digit + so_far
        yield f"{problem.remaining(place)}({column.working}{column.carry},{so_far})"
    yield so_far


def _digit(number: str, place: int) -> int:
    return int(number[-1 - place]) if place < len(number) else 0


def _marked(number: str, place: int) -> str:
    if place >= len(number):
        return USED_UP
    return number[: -1 - place] + MARKED_DIGITS[_digit(number, place)]
