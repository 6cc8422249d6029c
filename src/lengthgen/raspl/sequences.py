"""Two kinds of sequence: arrays, on which a program runs, and symbols, on which it is traced."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import count
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Ints
from lengthgen.core.wording import shorten
from lengthgen.raspl import graph as g
from lengthgen.raspl.graph import VALUE_LIMIT, Node
from lengthgen.raspl.operators import WHERE, elementwise
from lengthgen.raspl.places import caller, misuse

_serials = count()


def new_node(operation: g.Operation, operands: Iterable[Node] = ()) -> Node:
    return Node(operation, tuple(operands), caller(), next(_serials))


class Array(np.ndarray[Any, np.dtype[Any]]):
    """An array on which `~` means "not". On NumPy's integers it turns 0 and 1 into -1 and -2."""

    def __invert__(self) -> Any:
        return self == 0 if self.dtype == bool else (self == 0).astype(self.dtype)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else array.view(Array)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


class Traced(NDArrayOperatorsMixin):
    """A sequence of unknown length. Like an array, it changes in place under `+=`."""

    __slots__ = ("from_library", "is_truth", "node")

    def __init__(self, node: Node, is_truth: bool = False, *, from_library: bool = False) -> None:
        self.node = node
        self.is_truth = is_truth
        self.from_library = from_library
        """Whether this would be an `Array`, if the program ran on arrays."""

    def __invert__(self) -> Any:
        if self.from_library and not self.is_truth:
            return (self == 0).astype(int)
        return np.invert(self)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        (out,) = options.pop("out", [None])
        if method != "__call__":
            raise _across_positions(f"np.{ufunc.__name__}.{method}")
        if ufunc is np.true_divide:
            raise _floats("`/` gives floats", "use `//`")
        operands = [symbolic(each) for each in inputs]
        if ufunc is np.invert and not operands[0].is_truth:
            raise misuse(
                "on these integers NumPy's `~` turns 0 and 1 into -1 and -2", "write `x == 0`"
            )
        found = elementwise(ufunc, [each.is_truth for each in operands], caller())
        if found is None or options or not isinstance(out, Traced | None):
            raise misuse(
                f"this use of `np.{ufunc.__name__}` cannot be traced", "use `tok_map` or `seq_map`"
            )
        node = new_node(found[0], (each.node for each in operands))
        if out is not None:
            out.node = node
            return out
        return Traced(node, found[1], from_library=any(each.from_library for each in operands))

    def __array_function__(
        self, function: Callable[..., Any], types: object, args: Any, kwargs: Any
    ) -> Any:
        fills: dict[object, int] = {np.zeros_like: 0, np.ones_like: 1}
        if function is np.where and len(args) == 3:
            return _where(*args)
        if function is np.clip and len(args) == 3 and not kwargs:
            return np.minimum(np.maximum(args[0], args[1]), args[2])
        if (
            function is np.isin
            and len(args) == 2
            and not isinstance(args[1], Traced)
            and not kwargs
        ):
            tests = (self == each for each in np.ravel(args[1]))
            return Traced(reduce(operator.or_, tests, self != self).node, True)
        if function is np.copy:
            return Traced(self.node, self.is_truth)
        if function in fills or (function is np.full_like and len(args) == 2):
            filled = symbolic(fills.get(function, args[-1]))
            filled.from_library = self.from_library
            return filled.astype(kwargs.get("dtype") or self.dtype)
        raise misuse(
            f"`np.{function.__name__}` cannot be traced: it may use the whole sequence or its "
            "length, and RASP-L is causal",
            "use `tok_map` for each value alone, and `kqv` or the library to combine positions",
        )

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(bool if self.is_truth else np.int64)

    def copy(self) -> "Traced":
        return Traced(self.node, self.is_truth, from_library=self.from_library)

    def clip(self, low: Any, high: Any) -> Any:
        return np.clip(self, low, high)

    def astype(self, dtype: Any) -> Any:
        if np.dtype(dtype) == bool:
            return self != 0
        if np.dtype(dtype).kind == "f":
            raise _floats("this makes floats", "use `int` or `bool`")
        if np.dtype(dtype) not in (np.int32, np.int64):
            raise misuse(
                f"values of type {np.dtype(dtype)} wrap around, which cannot be traced",
                "use `int`: `check` tells whether the values stay in range",
            )
        return Traced(self.node, from_library=self.from_library)

    def __setitem__(self, where: object, value: Any) -> None:
        if not (isinstance(where, Traced) and where.is_truth) or isinstance(value, Traced):
            raise misuse("only `x[condition] = number` can be traced", "use `where`")
        self.node = _where(where, symbolic(value).astype(self.dtype), self).node

    def __getitem__(self, index: object) -> NoReturn:
        if isinstance(index, Traced) and index.is_truth:
            raise misuse("picking by a mask changes the length", "write `where(test, x, y)`")
        raise misuse(
            "indexing or slicing a sequence can read the future, and RASP-L is causal: a model "
            "that writes token by token has not seen it",
            "use `index_select` or `shift_right`, which look back only",
        )

    def __bool__(self) -> NoReturn:
        raise misuse(
            "Python cannot branch on a sequence, which has a value at every position",
            "write `where(test, x, y)` for `if`, and `& | ~` for `and or not`",
        )

    def _whole(self, *_: object, **__: object) -> NoReturn:
        raise _across_positions("this")

    __len__ = __iter__ = __array__ = __index__ = __int__ = __float__ = _whole
    max = min = sum = mean = any = all = cumsum = argmax = argmin = tolist = _whole
    shape = size = property(_whole)

    def __repr__(self) -> str:
        return f"<RASP-L sequence from line {self.node.place.line}>"


def _where(*parts: Any) -> Traced:
    operands = [symbolic(each) for each in parts]
    is_truth = operands[1].is_truth and operands[2].is_truth
    return Traced(new_node(WHERE, (each.node for each in operands)), is_truth)


def _across_positions(what: str) -> LengthgenError:
    return misuse(
        f"{what} uses the whole sequence or its length, and RASP-L is causal: a model that writes "
        "token by token has not seen the future",
        "combine positions with `kqv`, or with `cumsum`, `maximum` and the rest of the library",
    )


def _fixed_length() -> LengthgenError:
    return misuse(
        "this array has a fixed length, and a program must work at every length",
        "build it from the input, with `full` and `indices`",
    )


def _floats(cause: str, remedy: str) -> LengthgenError:
    return misuse(f"{cause}, and RASP-L has whole numbers only", remedy)


def whole_number(value: Any, what: str = "a value") -> int:
    if type(value) is int and abs(value) < VALUE_LIMIT:
        return value
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, float | np.floating):
        raise _floats(f"{what} is the float {value}", "use an int")
    if not isinstance(value, int | np.integer | np.bool_):
        raise misuse(f"{what} must be a whole number, not {shorten(repr(value))}")
    if abs(int(value)) >= VALUE_LIMIT:
        raise misuse(f"{what} reaches 2^31 in size", "RASP-L's values are small")
    return int(value)


def truncated(result: Any) -> int:
    """What a user's function returned, cast toward zero."""
    if isinstance(result, (str, bytes)) or result is None:
        raise TypeError(f"it returned {shorten(repr(result))}, not a number")
    return int(result)


def symbolic(value: Any) -> Traced:
    """A traced sequence, or a number as a constant one."""
    if isinstance(value, Traced):
        return value
    if np.ndim(value):
        raise _fixed_length()
    return Traced(new_node(g.Constant(whole_number(value))), isinstance(value, bool | np.bool_))


def whole_numbers(value: Any) -> Ints:
    """A copy of a one-dimensional array, with truth values as 0 and 1."""
    try:
        array = np.array(value)
    except ValueError:
        raise misuse("these sequences have unequal lengths") from None
    if array.ndim != 1:
        raise misuse(f"expected one sequence, not {shorten(repr(value))}")
    if array.size and array.dtype.kind == "f":
        raise _floats("this sequence holds floats", "use `//` for `/`, or `.astype(int)`")
    if array.size and array.dtype.kind not in "biu":
        raise misuse(f"a sequence must hold small whole numbers, not {shorten(repr(value))}")
    if array.size and (int(array.max()) >= VALUE_LIMIT or int(array.min()) <= -VALUE_LIMIT):
        raise misuse("a value reaches 2^31 in size", "RASP-L's values are small")
    return array.astype(np.int64, copy=False)


class Operands:
    """The sequences of one call, as nodes. `length` is None when the call is being traced."""

    def __init__(self, sequences: Sequence[Any], length: int | None = None) -> None:
        if length is None and any(isinstance(each, Traced) for each in sequences):
            traced = [symbolic(each) for each in sequences]
            self.length = None
            self.nodes = [each.node for each in traced]
            self.truth_values = [each.is_truth for each in traced]
            return
        numbers = [isinstance(each, int | float | np.number | np.bool_) for each in sequences]
        if all(numbers) and length is None:
            raise misuse(
                f"expected a sequence, not the number {sequences[0]}", "use `full(x, ...)`"
            )
        arrays = {n: whole_numbers(each) for n, each in enumerate(sequences) if not numbers[n]}
        lengths = [len(array) for array in arrays.values()]
        self.length = same_length(lengths if length is None else [*lengths, length])
        self.nodes = [
            new_node(g.Given(arrays[n][None]) if n in arrays else g.Constant(whole_number(each)))
            for n, each in enumerate(sequences)
        ]
        self.truth_values = [np.asarray(each).dtype == bool for each in sequences]


def same_length(lengths: Iterable[int | None]) -> int | None:
    distinct = list(dict.fromkeys(lengths))
    if len(distinct) > 1 and None in distinct:
        raise _fixed_length()
    if len(distinct) > 1:
        raise misuse(
            f"these sequences have unequal lengths, {distinct[0]} and {distinct[1]}",
            "all the sequences of a program are as long as its input",
        )
    return distinct[0]
