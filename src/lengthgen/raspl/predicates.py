"""Finds out whether a Python predicate only compares its key and query.

The predicate is called on symbols that answer each comparison as a script says, once for every
path through it. If it does anything else with them, it stays opaque, and is called on numbers.
"""

import dis
from collections.abc import Callable, Hashable, Sequence
from itertools import product
from random import Random
from types import CodeType, FunctionType
from typing import Any, NoReturn, TypeVar

import numpy as np

from lengthgen.raspl.conditions import (
    AllOf,
    Condition,
    NotAll,
    Relation,
    all_of,
    any_of,
    holds,
    leaves,
    negation,
)

S = TypeVar("S")

_MAX_PATHS = 32
_MAX_COMPARISONS = 16
_SPOT_CHECKS = 25
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


class _NotAComparisonError(BaseException):
    """Not an Exception, so that the predicate's own `except` cannot swallow it."""


class _Script:
    def __init__(self, answers: list[bool]) -> None:
        self.answers = answers
        self.facts: list[Condition[int]] = []

    def decide(self, relation: Relation[int]) -> bool:
        if len(self.facts) == _MAX_COMPARISONS:
            raise _NotAComparisonError
        if len(self.facts) == len(self.answers):
            self.answers.append(True)
        answer = self.answers[len(self.facts)]
        self.facts.append(relation if answer else negation(relation))
        return answer


def _comparison(name: str) -> Callable[["_Symbol", object], Any]:
    return lambda symbol, other: np.bool_(symbol.compare(name, other))  # so that `~` means "not"


class _Symbol:
    """A key or a query, by its number, plus a constant."""

    __array_ufunc__ = None

    def __init__(self, script: _Script, is_key: bool, number: int, offset: int = 0) -> None:
        self._script, self._is_key, self._number, self._offset = script, is_key, number, offset

    def __add__(self, other: object) -> "_Symbol":
        return _Symbol(self._script, self._is_key, self._number, self._offset + _constant(other))

    def __sub__(self, other: object) -> "_Symbol":
        return self + -_constant(other)

    __radd__ = __add__

    def compare(self, name: str, other: object) -> bool:
        if isinstance(other, _Symbol) and self._is_key != other._is_key:
            if not self._is_key:
                return other.compare(_MIRRORED[name], self)
            relation = Relation(self._number, name, other._number, other._offset - self._offset)
        elif self._is_key:
            relation = Relation(self._number, name, None, _constant(other) - self._offset)
        else:
            relation = Relation(
                None, _MIRRORED[name], self._number, self._offset - _constant(other)
            )
        return self._script.decide(relation)

    __eq__, __ne__ = _comparison("=="), _comparison("!=")
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))

    def __bool__(self) -> bool:
        return self.compare("!=", 0)

    def _refuse(self, *_: object) -> NoReturn:
        raise _NotAComparisonError

    __hash__ = __repr__ = __format__ = __index__ = __int__ = __float__ = __array__ = _refuse


def _constant(value: object) -> int:
    if not isinstance(value, int | np.integer) or abs(int(value)) >= 2**32:
        raise _NotAComparisonError
    return int(value)


def flattened(
    predicate: Callable[[Any, Any], object], keys: int, joint_key: bool, joint_query: bool
) -> Callable[..., object]:
    """The predicate as a function of the keys and then the queries, one argument each."""

    def flat(*values: Any) -> object:
        key = values[:keys] if joint_key else values[0]
        return predicate(key, values[keys:] if joint_query else values[-1])

    return flat


def fingerprint(predicate: object) -> Hashable | None:
    """All that its behaviour depends on, if that is only its code and some ints."""
    if type(predicate) is not FunctionType or predicate.__kwdefaults__:
        return None
    code = predicate.__code__
    if CodeType in map(type, code.co_consts):  # an inner function has names of its own
        return None
    if not (code.co_names or predicate.__closure__ or predicate.__defaults__):
        return code
    values = [*map(predicate.__globals__.get, code.co_names), *(predicate.__defaults__ or ())]
    try:
        values += [cell.cell_contents for cell in predicate.__closure__ or ()]
    except ValueError:  # a variable has no value yet
        return None
    return (code, *values) if {int}.issuperset(map(type, values)) else None


def as_comparisons(function: Callable[..., Any], keys: int, queries: int) -> Condition[int] | None:
    """`function(*keys, *queries)` as relations between numbered keys and queries, if it is that."""
    true_paths: list[Condition[int]] = []
    answers: list[bool] = []
    for _ in range(_MAX_PATHS):
        script = _Script(answers)
        symbols = [_Symbol(script, True, n) for n in range(keys)]
        symbols += [_Symbol(script, False, n) for n in range(queries)]
        try:
            if function(*symbols):
                true_paths.append(all_of(*script.facts))
        except (_NotAComparisonError, Exception):
            return None
        while answers and not answers[-1]:
            answers.pop()
        if not answers:
            found = any_of(*true_paths)
            return found if _agrees(found, function, keys, queries) else None
        answers[-1] = False
    return None


def _agrees(found: Condition[int], function: Callable[..., Any], keys: int, queries: int) -> bool:
    """Guards against a predicate that treats symbols differently, as `isinstance` would."""
    offsets = {leaf.offset for leaf in leaves(found) if isinstance(leaf, Relation)}
    values = sorted({-1, 0, 1, *offsets})
    if len(values) ** (keys + queries) <= 4 * _SPOT_CHECKS:
        cases = list(product(values, repeat=keys + queries))
    else:
        rng = Random(0)
        cases = [tuple(rng.choices(values, k=keys + queries)) for _ in range(_SPOT_CHECKS)]
        cases += [(value,) * (keys + queries) for value in values]
    try:
        return all(
            bool(function(*map(np.int64, case)))
            == holds(found, case.__getitem__, case[keys:].__getitem__)
            for case in cases
        )
    except Exception:
        return False


def bound_to(condition: Condition[int], keys: Sequence[S], queries: Sequence[S]) -> Condition[S]:
    match condition:
        case Relation(key, comparison, query, offset):
            left = None if key is None else keys[key]
            return Relation(left, comparison, None if query is None else queries[query], offset)
        case AllOf(parts):
            return AllOf(tuple(bound_to(part, keys, queries) for part in parts))
        case NotAll(parts):
            return NotAll(tuple(bound_to(part, keys, queries) for part in parts))
    raise AssertionError("comparisons have no opaque parts")


def ignores_query(predicate: object) -> bool:
    """Whether this is a plain function whose code never mentions its second parameter."""
    if not isinstance(predicate, FunctionType) or predicate.__code__.co_argcount < 2:
        return False
    name = predicate.__code__.co_varnames[1]
    mentioned = (
        each
        for instruction in dis.get_instructions(predicate)
        for each in (
            instruction.argval if type(instruction.argval) is tuple else [instruction.argval]
        )
    )
    return not {name, "locals", "vars", "eval"} & {each for each in mentioned if type(each) is str}
