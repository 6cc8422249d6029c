"""The operators of C-RASP[periodic, local], and the sorts that they take and give."""

import operator
from dataclasses import dataclass
from enum import Enum
from typing import Literal, TypeAlias

RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
RELATION_SPELLINGS = {"==": "=", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!="}


class Sort(Enum):
    TRUTH = "a truth value"
    COUNT = "a count"


@dataclass(frozen=True)
class Name:
    """A rule or an unquoted letter, until the type checker has told which."""

    text: str


@dataclass(frozen=True)
class Letter:
    token: str


@dataclass(frozen=True)
class Truth:
    value: bool


@dataclass(frozen=True)
class Periodic:
    """The position, counted from 0, leaves this remainder."""

    modulus: int
    remainder: int


@dataclass(frozen=True)
class Not:
    pass


@dataclass(frozen=True)
class And:
    pass


@dataclass(frozen=True)
class Or:
    pass


@dataclass(frozen=True)
class Compare:
    relation: str


@dataclass(frozen=True)
class Constant:
    value: int


@dataclass(frozen=True)
class Count:
    """How often the operand has held, this position included."""


@dataclass(frozen=True)
class Window:
    """How often the operand held from `near` to `far` places back."""

    near: int
    far: int


@dataclass(frozen=True)
class Choose:
    """The second operand where the first holds, and the third elsewhere."""


@dataclass(frozen=True)
class Sum:
    weights: tuple[int, ...]


@dataclass(frozen=True)
class Extreme:
    which: Literal["min", "max"]


Formula: TypeAlias = Letter | Truth | Periodic | Not | And | Or | Compare
Term: TypeAlias = Constant | Count | Window | Choose | Sum | Extreme
Operator: TypeAlias = Formula | Term


def result_sort(of: Operator) -> Sort:
    return Sort.TRUTH if isinstance(of, Formula) else Sort.COUNT


def operand_sort(of: Operator, index: int) -> Sort:
    if isinstance(of, Not | And | Or | Count | Window) or (isinstance(of, Choose) and index == 0):
        return Sort.TRUTH
    return Sort.COUNT


def symbol(of: Operator) -> str:
    """How messages refer to an operator that has operands."""
    match of:
        case Compare(relation):
            return relation
        case Extreme(which):
            return which
    symbols = {Not: "!", And: "&", Or: "|", Count: "#", Window: "#<", Choose: "?", Sum: "+"}
    return symbols[type(of)]


def size(of: Operator | Name, arity: int) -> int:
    """What it adds to the size of its operands: one for each sign, and each bit of a number."""
    match of:
        case Constant(value):
            return _bits(value)
        case Periodic(first, second) | Window(first, second):
            return 1 + _bits(first) + _bits(second)
        case And() | Or():
            return arity - 1
        case Sum(weights):
            return arity - (weights[0] >= 0) + sum(1 + _bits(w) for w in weights if abs(w) != 1)
    return 1


def _bits(number: int) -> int:
    return max(1, number.bit_length())
