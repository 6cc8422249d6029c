"""Random RASP-L programs, as functions of an implementation of the language."""

import operator

import numpy as np
from hypothesis import strategies as st

from lengthgen import raspl

FAST = [
    raspl.equals,
    raspl.lt,
    raspl.leq,
    raspl.gt,
    raspl.geq,
    operator.ne,
    lambda k, q: True,
    lambda k, q: False,
    lambda k, q: k,
    lambda k, q: q > 1,
    lambda k, q: k % 2 == 0,
    lambda k, q: k in (1, 2),
    lambda k, q: q - 2 == k,
    lambda k, q: 0 <= k < q + 1 and q != 2,
]
GENERAL = [
    lambda k, q: (k + q) % 3 == 0,
    lambda k, q: k < q or k == 2,
    lambda k, q: q - 3 < k <= q,
    lambda k, q: isinstance(k, int | np.integer) and k == q,
    lambda k, q: str(k) == str(q),
]
JOINT = [
    raspl.equals,
    raspl.lt,
    lambda k, q: (k[0] == q[0]) & (k[1] >= q[1]),
    lambda k, q: k[0] * k[1] > 1,
]
BINARY = [
    operator.add,
    operator.sub,
    operator.and_,
    operator.xor,
    operator.lt,
    operator.eq,
    np.maximum,
]
UNARY = [
    lambda a: 1 - a,
    lambda a: -a,
    lambda a: a % 3,
    lambda a: a // -2,
    abs,
    lambda a: a * 3 % 7,
]


@st.composite
def programs(draw):
    """A function of an implementation of RASP-L, and of an input."""
    steps = []

    def one_of(options):
        return draw(st.sampled_from(options))

    def operand():
        index = draw(st.integers(0, len(steps) + 1))
        return lambda values: values[::-1][index]

    def selector(joins):
        k, q, k2, q2 = operand(), operand(), operand(), operand()
        kind = one_of(["plain", "plain", "joint", *["and", "or", "and not"] * joins])
        if kind == "plain":
            pred = one_of(FAST + GENERAL)
            return lambda m, v: m.select(k(v), q(v), pred)
        if kind == "joint":
            pred = one_of(JOINT)
            return lambda m, v: m.select((k(v), k2(v)), (q(v), q2(v)), pred)
        left, right = selector(False), selector(False)
        join = {"and": operator.and_, "or": operator.or_, "and not": lambda a, b: a & ~b}[kind]
        return lambda m, v: join(left(m, v), right(m, v))

    def step():
        a, b, c = operand(), operand(), operand()
        kind = one_of(["aggr", "aggr", "aggr", "width", "binary", "unary", "map", "where"])
        selected, binary, unary = selector(True), one_of(BINARY), one_of(UNARY)
        default, reduction = draw(st.integers(-2, 2)), one_of(["mean", "max", "min"])
        return {
            "aggr": lambda m, v: m.aggr(selected(m, v), a(v), default, reduction),
            "width": lambda m, v: m.sel_width(selected(m, v)),
            "binary": lambda m, v: binary(a(v), b(v)) * 1,
            "unary": lambda m, v: unary(a(v)),
            "map": lambda m, v: m.seq_map(a(v), m.tok_map(b(v), unary), lambda x, y: (x - y) / 3),
            "where": lambda m, v: m.where(a(v) > 0, b(v), c(v)),
        }[kind]

    for _ in range(draw(st.integers(1, 5))):
        steps.append(step())

    def program(implementation, x):
        values = [implementation.indices(x), x]
        for each in steps:
            values.append(each(implementation, values))
        return sum(values[2:-1], values[-1] * 3)

    return program
