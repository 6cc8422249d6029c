"""The core of RASP-L (Zhou et al., 2024), with the names and argument orders of `np_rasp`."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from lengthgen.core.user_code import blame
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.core.wording import shorten
from lengthgen.raspl import conditions, dense, engine
from lengthgen.raspl import graph as g
from lengthgen.raspl.attention import matrix
from lengthgen.raspl.conditions import Condition, Opaque, keys_of, queries_of
from lengthgen.raspl.graph import Node
from lengthgen.raspl.operators import WHERE
from lengthgen.raspl.places import caller, misuse
from lengthgen.raspl.predicates import as_comparisons, bound_to, flattened, ignores_query
from lengthgen.raspl.sequences import (
    Array,
    Operands,
    Traced,
    new_node,
    same_length,
    symbolic,
    truncated,
    whole_number,
    whole_numbers,
)
from lengthgen.raspl.snapshot import snapshot

Seq: TypeAlias = Any
"""An integer array, or its stand-in while a program is traced."""
Predicate: TypeAlias = Callable[[Any, Any], object]

_CONNECTIVES: dict[np.ufunc, Callable[..., Condition[Node]]] = {
    **dict.fromkeys((np.bitwise_and, np.logical_and, np.multiply), conditions.all_of),
    **dict.fromkeys((np.bitwise_or, np.logical_or, np.add), conditions.any_of),
    **dict.fromkeys((np.bitwise_xor, np.logical_xor), conditions.one_of),
    **dict.fromkeys((np.invert, np.logical_not), conditions.negation),
}


@dataclass(frozen=True, eq=False)
class Selector(NDArrayOperatorsMixin):
    """Which earlier positions each position selects. Combine selectors with `& | ~`.

    On a long sequence it becomes a matrix only when asked, as by `np.asarray`.
    """

    condition: Condition[Node] | Bools
    length: int | None

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if all(isinstance(each, Selector) for each in inputs) and ufunc in _CONNECTIVES:
            length = same_length(each.length for each in inputs)
            parts = [each.condition for each in inputs]
            if any(isinstance(part, np.ndarray) for part in parts):
                assert length is not None
                return Selector(dense.causal(ufunc(*map(np.asarray, inputs)), length), length)
            return Selector(_CONNECTIVES[ufunc](*parts), length)
        options.pop("out", None)  # `A &= B` gives A a new value, and changes nothing in place
        arrays = (np.asarray(each) if isinstance(each, Selector) else each for each in inputs)
        return getattr(ufunc, method)(*arrays, **options)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Bools:
        if self.length is None:
            raise misuse(
                "a selector cannot be used as a matrix in a traced program",
                "combine selectors with `& | ~`, and pass them to `aggr` or `sel_width`",
            )
        if isinstance(self.condition, np.ndarray):
            return self.condition.astype(dtype or bool)
        spelt_out = matrix(
            self.condition, partial(_value, length=self.length), self.length, causal=True
        )
        return spelt_out.astype(dtype or bool)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(np.asarray(self), name)

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]

    def __bool__(self) -> bool:
        raise misuse("Python cannot branch on a selector", "combine selectors with `& | ~`")

    def __repr__(self) -> str:
        return "<RASP-L selector>" if self.length is None else repr(np.asarray(self))


def _value(node: Node, length: int) -> Ints:
    return engine.apply(node, partial(_value, length=length), np.empty((1, length), np.int64))


def _result(operation: g.Operation, operands: list[Node], length: int | None) -> Seq:
    node = new_node(operation, operands)
    return (
        Traced(node, from_library=True)
        if length is None
        else _value(node, length)[0].copy().view(Array)
    )


def _checked(
    function: Any, call: Callable[..., Any], truth_values: list[bool], finish: Callable[[Any], int]
) -> Callable[..., int]:
    """`call` on NumPy's scalars, as in `np_rasp`, with exceptions reported at the user's line."""
    place = caller()
    types = [np.bool_ if each else np.int64 for each in truth_values]

    def on_numbers(*numbers: int) -> int:
        scalars = (
            kind(n) if type(n) is int else n for n, kind in zip(numbers, types, strict=False)
        )
        try:
            with np.errstate(divide="raise", over="raise", invalid="raise"):
                return finish(call(*scalars))
        except Exception as error:
            values = ", ".join(map(str, map(int, numbers)))
            raise blame(error, function, f"calling your function on {values}", place) from error

    return on_numbers


def _require_function(function: object, what: str) -> None:
    if not callable(function):
        raise misuse(f"{what} must be a function, not {shorten(repr(function))}")


def full(x: Seq, const: int) -> Seq:
    """`const` at every position."""
    value = whole_number(const, "the constant")
    if dense.column(x) is not None:
        return dense.constant(value, len(x)).view(Array)
    return _result(g.Constant(value), [], Operands([x]).length)


def indices(x: Seq) -> Seq:
    """0, 1, 2, ..."""
    if dense.column(x) is not None:
        return np.arange(len(x)).view(Array)
    return _result(g.Positions(), [], Operands([x]).length)


def tok_map(x: Seq, func: Callable[[int], Any]) -> Seq:
    """`func` of each value, cast to an integer toward zero."""
    return _map(func, [x])


def seq_map(x: Seq, y: Seq, func: Callable[[int, int], Any]) -> Seq:
    """`func` of each pair of values, cast to an integer toward zero."""
    return _map(func, [x, y])


def _map(function: Callable[..., Any], sequences: list[Seq]) -> Seq:
    _require_function(function, "`func`")
    if (columns := dense.columns(sequences)) and (found := dense.mapped(function, columns)):
        return np.array(found).view(Array)
    operands = Operands(sequences)
    if operands.length is None:
        function = snapshot(function)
    operation = g.Map(
        "your function", _checked(function, function, operands.truth_values, truncated)
    )
    return _result(operation, operands.nodes, operands.length)


def where(condition: Seq, x_if: Seq, y_else: Seq) -> Seq:
    """`x_if` where the condition is not 0, and `y_else` elsewhere."""
    if columns := dense.columns([condition, x_if, y_else]):
        return np.where(*columns).astype(np.int64, copy=False).view(Array)
    operands = Operands([condition, x_if, y_else])
    return _result(WHERE, operands.nodes, operands.length)


def select(k: Seq, q: Seq, pred: Predicate, causal: bool = True) -> Any:
    """Position i selects each j <= i for which `pred(k[j], q[i])` holds.

    `k` and `q` may be tuples of sequences, and `pred` then gets tuples.
    """
    _require_function(pred, "the predicate")
    joint_key, joint_query = is_joint(k), is_joint(q)
    keys, queries = list(k) if joint_key else [k], list(q) if joint_query else [q]
    size = len(keys)
    if causal and (columns := dense.columns([*keys, *queries])):
        selected = dense.selection(pred, columns, size, joint_key, joint_query)
        if selected is not None:
            return Selector(selected, len(selected))
    operands = Operands([*keys, *queries])
    key_nodes, query_nodes = operands.nodes[:size], operands.nodes[size:]

    flat = flattened(pred, size, joint_key, joint_query)
    if (comparisons := as_comparisons(flat, size, len(queries))) is not None:
        condition = bound_to(comparisons, key_nodes, query_nodes)
    else:
        pred = snapshot(pred)
        asked = () if ignores_query(pred) else tuple(query_nodes)
        flat = flattened(pred, size, joint_key, joint_query)
        function = _checked(pred, flat, operands.truth_values, bool)
        condition = Opaque(function, tuple(key_nodes), asked)
    if causal:
        return Selector(condition, operands.length)
    if operands.length is None:
        raise misuse(
            "`causal=False` reads the future, and a model that writes token by token cannot",
            "leave it out: all attention in RASP-L is causal",
        )
    lookup = partial(_value, length=operands.length)
    return matrix(condition, lookup, operands.length, causal=False)


def is_joint(sequences: object) -> bool:
    """Whether this is a key made of several sequences."""
    return isinstance(sequences, (tuple, list)) and any(
        isinstance(each, (Traced, np.ndarray, list)) for each in sequences
    )


def sel_width(A: Any) -> Seq:  # noqa: N803
    """How many positions each position selects."""
    return _aggregate(A, 0, 0, "width")


def aggr(A: Any, v: Seq, default: int = 0, reduction: str = "mean") -> Seq:  # noqa: N803
    """The `mean` (toward zero), `max` or `min` of the selected values; `default` if none is."""
    if reduction not in ("mean", "max", "min"):
        raise misuse(f"unknown reduction {reduction!r}", "choose from 'mean', 'max' and 'min'")
    return _aggregate(A, v, whole_number(default, "the default"), reduction)  # type: ignore[arg-type]


def aggr_mean(A: Any, v: Seq, default: int = 0) -> Seq:  # noqa: N803
    return aggr(A, v, default, "mean")


def aggr_max(A: Any, v: Seq, default: int = 0) -> Seq:  # noqa: N803
    return aggr(A, v, default, "max")


def kqv(k: Seq, q: Seq, v: Seq, pred: Predicate, default: int = 0, reduction: str = "mean") -> Seq:
    """`aggr` over `select`."""
    return aggr(select(k, q, pred), v, default, reduction)


def _aggregate(selector: Any, values: Seq, default: int, reduction: g.Reduction) -> Seq:
    if not isinstance(selector, Selector):
        return _aggregate_matrix(selector, values, default, reduction)
    condition = selector.condition
    if isinstance(condition, np.ndarray) and (columns := dense.columns([values], len(condition))):
        return dense.aggregate(condition, columns[0], reduction, default).view(Array)
    if selector.length is None:
        source = symbolic(values).node
    else:
        same_length([selector.length, None if isinstance(values, Traced) else selector.length])
        (source,) = Operands([values], selector.length).nodes
    assert not isinstance(condition, np.ndarray), "values that fit a short selector are short"
    operands = [*keys_of(condition), *queries_of(condition), source]
    return _result(g.Attend(condition, source, reduction, default), operands, selector.length)


def _aggregate_matrix(selected: Any, values: Seq, default: int, reduction: g.Reduction) -> Seq:
    if not (isinstance(selected, np.ndarray) and selected.ndim == 2):
        raise misuse(f"expected a selector from `select`, not {shorten(repr(selected))}")
    rows = selected.astype(bool)
    if reduction == "width":
        return rows.sum(axis=1).view(Array)
    numbers = whole_numbers(values)
    same_length([*rows.shape, len(numbers)])
    reduce: dict[str, Callable[[list[int]], int]]
    reduce = {"max": max, "min": min, "mean": lambda some: int(Fraction(sum(some), len(some)))}
    chosen = (numbers[row].tolist() for row in rows)
    results = [reduce[reduction](some) if some else default for some in chosen]
    return np.array(results, np.int64).view(Array)
