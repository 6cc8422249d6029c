"""RASP-L on short arrays, by n x n matrices. There the graph's machinery costs more than it saves.

Where anything is amiss these functions return None, and the general path reports it.
"""

import math
import operator
from collections.abc import Callable, Hashable, Sequence
from functools import cache, reduce
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lengthgen.core.vocabulary import Bools, Floats, Ints
from lengthgen.raspl.conditions import COMPARISONS, AllOf, Condition, Relation, holds
from lengthgen.raspl.graph import VALUE_LIMIT, Reduction
from lengthgen.raspl.predicates import as_comparisons, fingerprint, flattened
from lengthgen.raspl.sequences import truncated

LONGEST = 128
_PREDICATES_KEPT = 1_000
_INT64 = np.dtype(np.int64)
_SEQUENCES = (np.ndarray, list, tuple, range)
_NUMBERS = (int, np.integer, np.bool_)
_RAISING = np.errstate(divide="raise", over="raise", invalid="raise")

Column: TypeAlias = NDArray[Any]
"""A short sequence of truth values, or of int64 within RASP-L's limit."""

_Test: TypeAlias = Callable[[Sequence[Column]], Any]
"""From the keys and then the queries to what can be broadcast to a selection."""

_tests: dict[Hashable, _Test | None] = {}


def column(value: Any) -> Column | None:
    if not isinstance(value, _SEQUENCES):
        return None
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    if array.ndim != 1 or not 0 < len(array) <= LONGEST:
        return None
    kind = array.dtype.kind
    if kind == "b":
        return array
    if kind not in "iu" or not _is_in_range(array.tolist()):
        return None
    return array if array.dtype is _INT64 else array.astype(np.int64)


def columns(values: Sequence[Any], length: int | None = None) -> list[Column] | None:
    """Sequences of one length, among which a number stands for a constant one."""
    found: list[Any] = []
    has_numbers = False
    for value in values:
        if (array := column(value)) is not None and length in (None, len(array)):
            found.append(array)
            length = len(array)
        elif isinstance(value, _NUMBERS) and abs(int(value)) < VALUE_LIMIT:
            found.append(value)
            has_numbers = True
        else:
            return None
    if length is None:
        return None
    if has_numbers:
        return [each if isinstance(each, np.ndarray) else constant(each, length) for each in found]
    return found


def constant(value: Any, length: int) -> Column:
    filled = np.empty(length, bool if isinstance(value, bool | np.bool_) else np.int64)
    filled.fill(value)
    return filled


def _is_in_range(numbers: list[int]) -> bool:
    # One call that is nearly always enough, and quicker than any way to find the extremes.
    return math.hypot(*numbers) < VALUE_LIMIT - 1 or max(map(abs, numbers)) < VALUE_LIMIT


@_RAISING
def mapped(function: Callable[..., Any], arguments: Sequence[Column]) -> list[int] | None:
    try:
        results = list(map(truncated, map(function, *arguments)))
        # A `StopIteration` from the function ends `map` without a word.
        return results if len(results) == len(arguments[0]) and _is_in_range(results) else None
    except Exception:
        return None


def causal(selected: Any, length: int) -> Bools:
    masked: Bools = selected & _earlier(length)
    return masked


@cache
def _ones(length: int) -> Floats:
    return np.ones(length)


@cache
def _earlier(length: int) -> Bools:
    return np.tri(length, dtype=bool)


def selection(
    predicate: Callable[[Any, Any], object],
    sides: Sequence[Column],
    keys: int,
    joint_key: bool,
    joint_query: bool,
) -> Bools | None:
    """`sides` are the keys and then the queries."""
    test = None
    if (known := fingerprint(predicate)) is not None:
        call = (known, keys, len(sides), joint_key, joint_query)
        try:
            test = _tests[call]
        except KeyError:
            if len(_tests) >= _PREDICATES_KEPT:
                _tests.clear()
            flat = flattened(predicate, keys, joint_key, joint_query)
            condition = as_comparisons(flat, keys, len(sides) - keys)
            test = _tests[call] = None if condition is None else _as_test(condition, keys)
    if test is None:
        return _pair_by_pair(
            predicate,
            list(zip(*sides[:keys], strict=True) if joint_key else sides[0]),
            list(zip(*sides[keys:], strict=True) if joint_query else sides[-1]),
        )
    return causal(test(sides), len(sides[0]))


def _as_test(condition: Condition[int], keys: int) -> _Test:
    """Taking a condition apart costs more than testing it, so it is done once."""
    match condition:
        case Relation(int(key), comparison, int(query), offset):
            compare, at = COMPARISONS[comparison], keys + query
            if offset:
                return lambda sides: compare(sides[key], (sides[at] + offset)[:, None])
            return lambda sides: compare(sides[key], sides[at][:, None])
        case AllOf(parts):
            tests = [_as_test(part, keys) for part in parts] or [lambda sides: True]
            return lambda sides: reduce(operator.and_, [test(sides) for test in tests])
    return lambda sides: holds(condition, sides.__getitem__, lambda at: sides[keys + at][:, None])


@_RAISING
def _pair_by_pair(
    predicate: Callable[[Any, Any], object], keys: list[Any], queries: list[Any]
) -> Bools | None:
    try:
        pairs = [
            bool(predicate(key, query)) for i, query in enumerate(queries) for key in keys[: i + 1]
        ]
    except Exception:
        return None
    length = len(keys)
    selected = np.zeros((length, length), bool)
    selected[_earlier(length)] = pairs
    return selected


def aggregate(selected: Bools, values: Column, reduction: Reduction, default: int) -> Ints:
    if reduction == "width":
        return np.asarray(np.add.reduce(selected, axis=1, dtype=np.int64))
    if reduction == "mean":
        matrix = selected.astype(np.float64)
        widths, totals = matrix.dot(_ones(len(matrix))), matrix.dot(values)
        # Exact: a total has under 40 bits, and a fraction is at least 1/128 from a whole number.
        means = (totals / np.maximum(widths, 1.0)).astype(np.int64)
        return np.where(widths, means, default) if default else np.asarray(means)
    extreme = np.maximum if reduction == "max" else np.minimum
    nothing = -VALUE_LIMIT if reduction == "max" else VALUE_LIMIT
    found: Ints = extreme.reduce(np.where(selected, values, nothing), axis=1)
    found[found == nothing] = default
    return found
