import tracemalloc
from collections import deque
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import slow_raspl
from support.random_raspl import FAST, GENERAL, programs

import lengthgen
from lengthgen import raspl
from lengthgen.raspl import attention, dense
from lengthgen.raspl.graph import Attend
from lengthgen.raspl.stepper import Stepper
from lengthgen.raspl.tracing import trace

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
    with mock.patch.object(dense, "LONGEST", 0):  # as on long arrays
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
    short = x[: dense.LONGEST]
    assert raspl.kqv(short, short, short, pred, 7, reduction).tolist() == expected[: len(short)]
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


def test_a_predicate_is_read_again_when_its_variables_change():
    x, table = np.arange(6), [0]
    for step in range(3):
        table[0] = step
        expected = [0] * step + [1] * (6 - step)
        for pred in (lambda k, q: k + step == q, lambda k, q: k + table[0] == q):  # noqa: B023
            assert raspl.sel_width(raspl.select(x, x, pred)).tolist() == expected
