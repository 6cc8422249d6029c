import numpy as np
import pytest
from support import slow_raspl

import lengthgen
from lengthgen.raspl import *
from lengthgen.raspl.stepper import Stepper
from lengthgen.raspl.tracing import trace

X = [3, 1, 3, 5, 1]


def add_in_place(x):
    y = x * 1
    alias = y
    y += x > 2
    return alias


def assign_where(x):
    y = x.copy()
    y[x == 3] = 0
    return y + x


def in_a_loop(x):
    total, table = full(x, 0), {}
    for c in (2, 3):
        table["step"] = c
        total = total + tok_map(x, lambda t: (t == c) * 10 * table["step"])  # noqa: B023
        total = total + sel_width(select(x, x, lambda k, q: k % c == q % c))  # noqa: B023
    return total


CASES = {
    "loop variables": (in_a_loop, [2, 3, 0], [22, 32, 4]),
    "not in a predicate": (
        lambda x: sel_width(select(x, x, lambda k, q: ~(k == q))),
        X,
        [0, 1, 1, 3, 3],
    ),
    "nand in a map": (lambda x: seq_map(x > 1, x < 5, lambda a, b: ~(a & b)), X, [0, 1, 0, 1, 1]),
    "isin and clip": (lambda x: np.isin(x, [1, 5]) * x.clip(2, 4), X, [0, 2, 0, 4, 2]),
    "selector algebra": (
        lambda x: sel_width(select(x, x, leq) ^ select(x, x, geq) * select(x, x, equals)),
        X,
        [0, 0, 1, 3, 0],
    ),
    "shift": (lambda x: shift_right(x, 2), X, [0, 0, 3, 1, 3]),
    "shift left": (lambda x: shift_right(x, -1, default=7), X, [7] * 5),
    "two defaults": (lambda x: shift_right(shift_right(x, 1, 7), 1, 9), [3, 4, 5], [9, 7, 3]),
    "cumsum counts": (cumsum, [3, 0, 3, 5], [1, 1, 2, 3]),
    "mask keeps": (lambda x: mask(x, x > 1, mask_val=-1), X, [3, -1, 3, 5, -1]),
    "maximum": (maximum, X, [3, 3, 3, 5, 5]),
    "minimum": (minimum, X, [3, 1, 1, 1, 1]),
    "argmax": (argmax, X, [0, 0, 2, 3, 3]),
    "argmin": (argmin, X, [0, 1, 1, 1, 4]),
    "num_prev": (lambda x: num_prev(x, x), X, [1, 1, 2, 1, 2]),
    "has_seen": (lambda x: has_seen(x, full(x, 5)), X, [0, 0, 0, 1, 1]),
    "firsts": (lambda x: firsts(x, x), X, [0, 1, 0, 3, 1]),
    "lasts": (lambda x: lasts(x, full(x, 3)), X, [0, 0, 2, 2, 2]),
    "index_select": (lambda x: index_select(x, x - 2, default=9), X, [9, 9, 1, 5, 9]),
    "first_true": (first_true, [0, 2, 1, 0, 1], [-1, -1, 2, 2, 2]),
    "mode": (mode, X, [3, 1, 3, 3, 1]),
    "binary_mode": (binary_mode, [1, 0, 0, 1, 1], [1, 0, 0, 0, 1]),
    "induct": (lambda x: induct(k=x, q=x, offset=1), X, [0, 0, 1, 0, 3]),
    "induct on 0": (lambda x: induct(x, x, 1, default=9), [0, 4, 0], [9, 9, 4]),
    "induct_kqv": (lambda x: induct_kqv(x, x, indices(x), 2, -1), X, [-1, -1, 2, -1, 3]),
    "induct_prev": (lambda x: induct_prev(x, full(x, 5), -2), X, [0, 0, 0, 1, 1]),
    "negative mean": (lambda x: aggr_mean(select(x, x, lambda k, q: 1), x), [-3, -4], [-3, -3]),
    "min of truths": (lambda x: minimum(x > 1), [2, 1, 3], [1, 0, 0]),
    "default among truths": (lambda x: aggr_max(select(x, x, gt), x > 0, -1), [2, 1], [-1, 1]),
    "not on numbers": (lambda x: ~has_seen(x, full(x, 5)), X, [1, 1, 1, 0, 0]),
    "not in a map": (lambda x: tok_map(x > 2, lambda bit: ~bit), X, [0, 1, 0, 0, 1]),
    "one minus": (lambda x: 1 - (x > 2), X, [0, 1, 0, 0, 1]),
    "truths add as in NumPy": (lambda x: (x > 2) + (x > 4), X, [1, 0, 1, 1, 0]),
    "cast toward zero": (lambda x: tok_map(x, lambda a: -a / 2), X, [-1, 0, -1, -2, 0]),
    "in place": (add_in_place, X, [4, 1, 4, 6, 1]),
    "assignment": (assign_where, X, [3, 2, 3, 10, 2]),
    "numpy": (
        lambda x: np.where(x > 1, np.zeros_like(x), np.clip(-x, -9, 9) ** 2),
        X,
        [0, 1, 0, 0, 1],
    ),
    "two keys": (
        lambda x: firsts((shift_right(x, 1), x), (shift_right(x, 1), x)),
        [1, 2, 1, 2],
        [0, 1, 2, 1],
    ),
}


@pytest.mark.parametrize(("program", "word", "expected"), CASES.values(), ids=CASES)
def test_the_same_answer_everywhere(program, word, expected):
    assert program(np.array(word)).tolist() == expected
    batch = lengthgen.run(program, [word, word[:2], [], word])
    assert [list(each.output) for each in batch] == [expected, expected[:2], [], expected]
    assert list(map(Stepper(trace(program)).feed, word)) == expected


def test_a_selector_is_a_matrix_when_asked():
    x = np.array(X)
    expected = slow_raspl.select(x, x, leq)
    assert np.array_equal(select(x, x, leq), expected)
    assert (select(x, x, leq).shape, select(x, x, leq)[2].tolist()) == (
        (5, 5),
        expected[2].tolist(),
    )
    assert aggr(expected, x, reduction="min").tolist() == [3, 1, 1, 1, 1]
    assert sel_width(select(x, x, leq) & np.eye(5, dtype=bool)).tolist() == [1] * 5


def test_on_arrays_attention_may_look_ahead_if_told_to():
    x = np.array(X)
    assert sel_width(select(x, x, equals, causal=False)).tolist() == [2, 2, 2, 1, 2]


def test_a_selector_keeps_the_values_that_it_was_given():
    x = np.array(X)
    selected = select(x, x, equals)
    x += np.arange(5)
    assert sel_width(selected).tolist() == [1, 1, 2, 1, 2]


def test_generation_ends_at_the_stop_token():
    def sort(x):
        return kqv(x, x, x, gt, default=EOS, reduction="min")

    (result,) = lengthgen.run(sort, "5 9 2 -7", generate=99, stop="<eos>")
    assert result.generated == (2, 5, 9, EOS)
