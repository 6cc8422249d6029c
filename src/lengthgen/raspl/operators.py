"""NumPy's elementwise functions as operations of a traced program."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from lengthgen.core.user_code import Place
from lengthgen.raspl.graph import Map

WHERE = Map("where", lambda test, then, otherwise: then if test else otherwise, np.where)

_ON_NUMBERS: dict[np.ufunc, Callable[..., Any]] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.floor_divide: lambda a, b: b and a // b,  # by 0 gives 0, as in NumPy
    np.remainder: lambda a, b: b and a % b,
    np.negative: operator.neg,
    np.positive: operator.pos,
    np.absolute: abs,
    np.sign: lambda a: (a > 0) - (a < 0),
    np.square: lambda a: a * a,
    np.minimum: min,
    np.maximum: max,
    np.bitwise_and: operator.and_,
    np.bitwise_or: operator.or_,
    np.bitwise_xor: operator.xor,
    np.equal: operator.eq,
    np.not_equal: operator.ne,
    np.less: operator.lt,
    np.less_equal: operator.le,
    np.greater: operator.gt,
    np.greater_equal: operator.ge,
    np.logical_not: operator.not_,
    np.logical_and: lambda a, b: bool(a and b),
    np.logical_or: lambda a, b: bool(a or b),
    np.logical_xor: lambda a, b: bool(a) != bool(b),
}
_BY_PYTHON: dict[np.ufunc, Callable[[int, int], int]] = {
    np.power: lambda a, b: a ** _small(b),
    np.left_shift: lambda a, b: a << _small(b),
    np.right_shift: operator.rshift,
}
"""NumPy would overflow in these without a word."""


def _small(exponent: int) -> int:
    if not 0 <= exponent < 64:
        raise ValueError("the exponent must be from 0 to 63")
    return exponent


def elementwise(ufunc: np.ufunc, truth_values: list[bool], place: Place) -> tuple[Map, bool] | None:
    """The operation, and whether NumPy would give truth values, given which operands are."""
    if ufunc is np.invert:
        ufunc = np.logical_not
    elif ufunc is np.add and all(truth_values):
        ufunc = np.logical_or
    on_numbers = _ON_NUMBERS.get(ufunc) or _BY_PYTHON.get(ufunc)
    if on_numbers is None:
        return None
    samples = [np.ones(1, bool if each else np.int64) for each in truth_values]
    numeric_only = ufunc in (np.subtract, np.negative, np.positive, np.sign)
    gives_truth = not numeric_only and ufunc(*samples).dtype == bool
    if ufunc in _BY_PYTHON:
        return Map(ufunc.__name__, _guarded(on_numbers, place)), False
    return Map(ufunc.__name__, on_numbers, np.errstate(divide="ignore")(ufunc)), gives_truth


def _guarded(function: Callable[[int, int], int], place: Place) -> Callable[[int, int], int]:
    def call(left: int, right: int) -> int:
        try:
            return function(left, right)
        except ValueError as error:
            raise place.error(f"{error} (on the values {left} and {right})") from None

    return call
