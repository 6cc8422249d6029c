"""RASP-L on short arrays, by n x n matrices. There the graph's machinery costs more than it saves.

Where anything is amiss these functions return None, and the general path reports it.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.raspl.conditions import Condition, holds
from lengthgen.raspl.graph import VALUE_LIMIT, Reduction
from lengthgen.raspl.predicates import as_comparisons, fingerprint, flattened
from lengthgen.raspl.sequences import truncated

LONGEST = 128
_PREDICATES_KEPT = 1_000
_EARLIER = np.tri(LONGEST, dtype=bool)
_NUMBERS = (int, np.integer, np.bool_)
_RAISING = np.errstate(divide="raise", over="raise", invalid="raise")

Column: TypeAlias = NDArray[Any]
"""A short sequence of truth values, or of int64 within RASP-L's limit."""

_comparisons: dict[Hashable, Condition[int] | None] = {}


def column(value: Any) -> Column | None:
    if not isinstance(value, np.ndarray | list | tuple | range):
        return None
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    if array.ndim != 1 or not 0 < len(array) <= LONGEST or array.dtype.kind not in "biu":
        return None
    if array.dtype.kind == "b":
        return array
    return array.astype(np.int64, copy=False) if _is_in_range(array.tolist()) else None


def columns(values: Sequence[Any], length: int | None = None) -> list[Column] | None:
    """Sequences of one length, among which a number stands for a constant one."""
    found = []
    for value in values:
        if not isinstance(value, _NUMBERS):
            value = column(value)
            if value is None or length not in (None, len(value)):
                return None
            length = len(value)
        elif abs(int(value)) >= VALUE_LIMIT:
            return None
        found.append(value)
    if length is None:
        return None
    return [each if isinstance(each, np.ndarray) else constant(each, length) for each in found]


def constant(value: Any, length: int) -> Column:
    filled = np.empty(length, bool if isinstance(value, bool | np.bool_) else np.int64)
    filled.fill(value)
    return filled


def _is_in_range(numbers: list[int]) -> bool:
    # On so few numbers, Python's `min` and `max` are quicker than NumPy's.
    return min(numbers) > -VALUE_LIMIT and max(numbers) < VALUE_LIMIT


@_RAISING
def mapped(function: Callable[..., Any], arguments: Sequence[Column]) -> list[int] | None:
    try:
        results = [truncated(each) for each in map(function, *arguments)]
    except Exception:
        return None
    # A `StopIteration` from the function ends `map` without a word.
    return results if len(results) == len(arguments[0]) and _is_in_range(results) else None


def causal(selected: Any) -> Bools:
    length = len(selected)
    return np.asarray(selected & _EARLIER[:length, :length])


def selection(
    predicate: Callable[[Any, Any], object],
    sides: Sequence[Column],
    keys: int,
    joint_key: bool,
    joint_query: bool,
) -> Bools | None:
    """`sides` are the keys and then the queries."""
    condition = None
    if (known := fingerprint(predicate)) is not None:
        call = (known, keys, len(sides), joint_key, joint_query)
        if call not in _comparisons:
            if len(_comparisons) >= _PREDICATES_KEPT:
                _comparisons.clear()
            flat = flattened(predicate, keys, joint_key, joint_query)
            _comparisons[call] = as_comparisons(flat, keys, len(sides) - keys)
        condition = _comparisons[call]
    if condition is None:
        return _pair_by_pair(
            predicate,
            list(zip(*sides[:keys], strict=True) if joint_key else sides[0]),
            list(zip(*sides[keys:], strict=True) if joint_query else sides[-1]),
        )
    length = len(sides[0])
    holding = holds(condition, sides.__getitem__, lambda number: sides[keys + number][:, None])
    return np.asarray(holding & _EARLIER[:length, :length])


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
    selected[_EARLIER[:length, :length]] = pairs
    return selected


def aggregate(selected: Bools, values: Column, reduction: Reduction, default: int) -> Ints:
    if reduction == "width":
        return np.asarray(np.add.reduce(selected, axis=1, dtype=np.int64))
    if reduction == "mean":
        widths = np.add.reduce(selected, axis=1, dtype=np.int64)
        totals = selected.dot(values.astype(np.int64, copy=False))
        # Exact: a total has under 40 bits, and a fraction is at least 1/128 from a whole number.
        means = (totals / np.maximum(widths, 1)).astype(np.int64)
        return np.where(widths, means, default) if default else np.asarray(means)
    extreme, nothing = (
        (np.maximum, -VALUE_LIMIT) if reduction == "max" else (np.minimum, VALUE_LIMIT)
    )
    found: Ints = extreme.reduce(np.where(selected, values, nothing), axis=1)
    found[found == nothing] = default
    return found
