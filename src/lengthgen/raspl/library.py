"""The library of RASP-L. "Earlier" always includes the current position.

Wherever `x` is searched for `queries`, both may be tuples of sequences.
"""

from typing import Any

from lengthgen.raspl.core import Seq, full, indices, is_joint, kqv, sel_width, select, where
from lengthgen.raspl.places import misuse
from lengthgen.raspl.sequences import whole_number


def equals(x: Any, y: Any) -> Any:
    return x == y


def leq(x: Any, y: Any) -> Any:
    return x <= y


def lt(x: Any, y: Any) -> Any:
    return x < y


def geq(x: Any, y: Any) -> Any:
    return x >= y


def gt(x: Any, y: Any) -> Any:
    return x > y


def _always(key: Any, query: Any) -> bool:
    return True


def _positions(x: Seq) -> Seq:
    return indices(x[0] if is_joint(x) else x)


def shift_right(x: Seq, n: int, default: int = 0) -> Seq:
    """The value `n` places back, or `default` where there is none."""
    places = whole_number(n, "the shift")
    return kqv(indices(x), indices(x), x, lambda k, q: k + places == q, default)


def cumsum(bool_array: Seq) -> Seq:
    """How many earlier values are not 0: a count, not a sum."""
    return sel_width(select(bool_array, bool_array, lambda k, q: k != 0))


def mask(x: Seq, bool_mask: Seq, mask_val: int = 0) -> Seq:
    """`x` where the mask holds, and `mask_val` elsewhere."""
    return where(bool_mask, x, full(x, mask_val))


def maximum(x: Seq) -> Seq:
    """The largest earlier value."""
    return kqv(x, x, x, _always, reduction="max")


def minimum(x: Seq) -> Seq:
    """The smallest earlier value."""
    return kqv(x, x, x, _always, reduction="min")


def argmax(x: Seq) -> Seq:
    """The latest position of the largest earlier value."""
    return lasts(x, maximum(x))


def argmin(x: Seq) -> Seq:
    """The latest position of the smallest earlier value."""
    return lasts(x, minimum(x))


def num_prev(x: Seq, queries: Seq) -> Seq:
    """How many earlier values equal the query."""
    return sel_width(select(x, queries, equals))


def has_seen(x: Seq, queries: Seq) -> Seq:
    """1 if some earlier value equals the query, and otherwise 0."""
    return kqv(x, queries, 1, equals)


def firsts(x: Seq, queries: Seq, default: int = -1) -> Seq:
    """The first position whose value equals the query."""
    return kqv(x, queries, _positions(x), equals, default, "min")


def lasts(x: Seq, queries: Seq, default: int = -1) -> Seq:
    """The latest earlier position whose value equals the query."""
    return kqv(x, queries, _positions(x), equals, default, "max")


def index_select(x: Seq, idx: Seq, default: int = 0) -> Seq:
    """`x` at the position `idx`, or `default` if that is not an earlier position."""
    return kqv(indices(x), idx, x, equals, default)


def first_true(x: Seq, default: int = -1) -> Seq:
    """The first position that holds exactly 1."""
    return firsts(x, full(x, 1), default)


def mode(x: Seq) -> Seq:
    """The commonest earlier value. Of several, the one that reached that count last."""
    return index_select(x, argmax(num_prev(x, x)))


def binary_mode(x: Seq) -> Seq:
    """1 where the earlier 1s outnumber the 0s, and otherwise 0."""
    return (num_prev(x, full(x, 1)) > num_prev(x, full(x, 0))).astype(int)


def induct_kqv(k: Seq, q: Seq, v: Seq, offset: int, default: int = 0, null_val: int = -999) -> Seq:
    """`v` at `offset` places after the first key that equals the query, if that is earlier.

    `null_val` is accepted for `np_rasp`'s sake: no value is reserved here.
    """
    keys, queries = (list(each) if is_joint(each) else [each] for each in (k, q))
    has_a_key = shift_right(full(v, 1), offset)
    found = firsts((*(shift_right(key, offset) for key in keys), has_a_key), (*queries, full(v, 1)))
    return index_select(v, found, default)


def induct(k: Seq, q: Seq, offset: int, default: int = 0, null_val: int = -999) -> Seq:
    """The key `offset` places after the first key that equals the query."""
    if is_joint(k):
        raise misuse("`induct` copies from its one key", "with several keys, use `induct_kqv`")
    return induct_kqv(k, q, k, offset, default)


def induct_prev(k: Seq, q: Seq, offset: int, default: int = 0, null_val: int = -999) -> Seq:
    """The same as `induct`, for negative offsets."""
    found = firsts(k, q)
    return index_select(
        k, mask(found + whole_number(offset, "the offset"), found >= 0, -1), default
    )
