"""Keeps a user's function as it is now, since a graph calls it later.

Without this, a lambda made in a loop would see the loop variable's last value.
"""

from contextlib import suppress
from functools import partial
from types import CellType, CodeType, FunctionType
from typing import Any

import numpy as np


def snapshot(value: Any, done: dict[int, Any] | None = None, file: str | None = None) -> Any:
    """A copy of a function with the variables, tables and helpers of its file that it refers to."""
    done = {} if done is None else done
    if id(value) in done:
        return done[id(value)]
    if isinstance(value, np.ndarray) or type(value) is set:
        return value.copy()
    if type(value) is list:
        done[id(value)] = items = list[Any]()
        items += (snapshot(each, done, file) for each in value)
        return items
    if type(value) is dict:
        done[id(value)] = table = dict[Any, Any]()
        table |= {key: snapshot(each, done, file) for key, each in value.items()}
        return table
    if isinstance(value, partial):
        function, *arguments = snapshot([value.func, *value.args], done, file)
        return partial(function, *arguments, **snapshot(value.keywords, done, file))
    if isinstance(value, FunctionType) and file in (None, value.__code__.co_filename):
        return _function(value, done)
    return value


def _function(original: FunctionType, done: dict[int, Any]) -> FunctionType:
    code, file = original.__code__, original.__code__.co_filename
    cells = tuple(CellType() for _ in code.co_freevars)
    names = dict(original.__globals__)
    done[id(original)] = copy = FunctionType(code, names, original.__name__, None, cells)
    for cell, source in zip(cells, original.__closure__ or (), strict=True):
        with suppress(ValueError):  # the variable has no value yet
            cell.cell_contents = snapshot(source.cell_contents, done, file)
    for name in _names_in(code) & names.keys():
        names[name] = snapshot(names[name], done, file)
    copy.__defaults__ = tuple(snapshot(each, done, file) for each in original.__defaults__ or ())
    copy.__kwdefaults__ = original.__kwdefaults__
    return copy


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)
