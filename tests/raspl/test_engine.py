import operator
import tracemalloc
from collections import deque

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import slow_raspl

import lengthgen
from lengthgen import raspl
from lengthgen.raspl import attention
from lengthgen.raspl.graph import Attend
from lengthgen.raspl.stepper import Stepper
from lengthgen.raspl.tracing import trace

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


tokens = st.integers(-4, 4) | st.sampled_from([-1_000, 999])


@settings(max_examples=400)
@given(
    programs(),
    st.integers(1, 10).flatmap(
        lambda n: st.lists(st.lists(tokens, min_size=n, max_size=n), min_size=1, max_size=3)
    ),
)
def test_arrays_batches_and_steps_equal_the_definition(program, words):
    expected = [program(slow_raspl, np.array(word)).tolist() for word in words]
    assert [program(raspl, np.array(word)).tolist() for word in words] == expected
    results = lengthgen.run(lambda x: program(raspl, x), words)
    assert [list(result.output) for result in results] == expected
    graph = trace(lambda x: program(raspl, x))
    assert [list(map(Stepper(graph).feed, word)) for word in words] == expected


@settings(max_examples=100)
@given(programs(), st.lists(tokens, min_size=1, max_size=4))
def test_generation_equals_rerunning_the_definition(program, prompt):
    (result,) = lengthgen.run(lambda x: program(raspl, x) % 9 - 4, [prompt], generate=6)
    expected = slow_raspl.generate(lambda x: program(slow_raspl, x) % 9 - 4, prompt, 6)
    assert list(result.generated) == expected


@pytest.mark.parametrize("pred", FAST[:6])
@pytest.mark.parametrize("reduction", ["mean", "max", "min"])
def test_long_inputs_with_values_near_the_limit(pred, reduction, monkeypatch):
    monkeypatch.setattr(attention, "_EVENTS_PER_SORT", 1_000)
    rng = np.random.default_rng(0)
    x = rng.choice(rng.integers(-(2**31) + 1, 2**31, size=90), 150)
    expected = slow_raspl.kqv(x, x, x, pred, 7, reduction).tolist()
    assert raspl.kqv(x, x, x, pred, 7, reduction).tolist() == expected
    stepper = Stepper(trace(lambda x: raspl.kqv(x, x, x, pred, 7, reduction)))
    assert list(map(stepper.feed, x.tolist())) == expected


@pytest.mark.parametrize(
    ("pred", "general"), [*((p, False) for p in FAST), *((p, True) for p in GENERAL)]
)
def test_equality_order_and_key_only_predicates_take_the_fast_path(pred, general):
    operation = trace(lambda x: raspl.kqv(x, raspl.indices(x), x, pred)).output.operation
    assert isinstance(operation, Attend)
    assert operation.split.general == general


def test_memory_stays_far_below_that_of_the_matrix():
    x = np.random.default_rng(0).permutation(30_000)
    tracemalloc.start()
    result = raspl.kqv(x, x, x, raspl.gt, reduction="min")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result[-1] == x[-1] + 1
    assert peak < 30_000**2 / 20


def test_a_predicate_is_never_called_on_a_later_key():
    def divides(k, q):
        return 12 % (q - k + 1) == 0  # would divide by zero on the next position

    x = np.arange(6)
    expected = slow_raspl.sel_width(slow_raspl.select(x, x, divides))
    assert raspl.sel_width(raspl.select(x, x, divides)).tolist() == expected.tolist()


def test_generating_calls_a_function_once_for_each_new_token():
    calls = deque()
    graph = trace(lambda x: raspl.tok_map(raspl.maximum(x), lambda a: calls.append(a) or a + 1))
    stepper = Stepper(graph)
    assert [stepper.feed(token) for token in range(50)] == list(range(1, 51))
    assert len(calls) == 50
