from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from support.random_raspl import programs

import lengthgen
from lengthgen import LengthgenError, raspl
from lengthgen.compiler.compiling import compile_raspl
from lengthgen.compiler.relu import with_relus_only
from lengthgen.core import memory
from lengthgen.model import inference as reading
from lengthgen.raspl.engine import outputs
from lengthgen.raspl.tracing import trace
from lengthgen.task.layout import UNSCORED
from lengthgen.task.resolve import resolve


def assert_exact(compiled, graph, values, numbers):
    found = compiled.answers(numbers)[:, 1:, 0]
    np.testing.assert_array_equal(found, outputs(graph, np.array(values)[numbers]))


@settings(max_examples=200)
@given(programs())
def test_random_programs_equal_the_interpreter_at_every_position(program):
    graph, values = trace(lambda x: program(raspl, x)), range(-3, 4)
    try:
        compiled = compile_raspl(graph, values, 9)
    except LengthgenError as error:
        assume("the limit is" not in error.message)
        raise
    numbers = np.random.default_rng(0).integers(len(values), size=(30, 9))
    numbers[:7, :5] = np.arange(7)[:, None]
    assert_exact(compiled, graph, values, numbers)
    assert_exact(replace(compiled, model=with_relus_only(compiled.model)), graph, values, numbers)


@pytest.mark.parametrize(
    ("name", "length"),
    [
        ("sort", 49),
        ("copy_unique", 49),
        ("count", 96),
        ("mode", 97),
        ("parity:scratchpad", 24),
        ("addition:hints_reverse", 15),
    ],
)
def test_the_tasks_of_zhou_et_al_at_sequence_length_100(name, length):
    task = resolve(name)
    lengthgen.compile(name, via="raspl", max_length=101, out="m")
    scores = lengthgen.eval("m", lengths=[(1, length), (length, length)], examples=20)
    assert [each.exact_match for each in scores] == [1, 1]

    drawn = task.draw(length, 1, np.random.default_rng(0), range(1, length + 1))
    codes = task.token_codes
    given, answer = (rows[rows != UNSCORED] for rows in drawn)
    prompt = codes[task.layout.opening(given[None], task.vocabulary)[0]]
    (result,) = lengthgen.run("m", [prompt], generate=200, stop="<eos>")
    assert result.generated == (*codes[answer], raspl.EOS)
    assert len(prompt) + len(result.generated) > 85


@pytest.mark.parametrize("reduction", ["mean", "max", "min"])
def test_long_inputs_with_near_ties(reduction):
    def program(x):
        same = raspl.select(x % 2, x % 2, raspl.equals)
        return raspl.aggr(same, x, 3, reduction) + 1000 * raspl.sel_width(same)

    graph, values = trace(program), range(-9, 10)
    numbers = np.random.default_rng(0).integers(len(values), size=(6, 200))
    numbers[0], numbers[0, 0], numbers[1], numbers[1, 0] = 18, 16, 0, 2
    assert_exact(compile_raspl(graph, values, 200), graph, values, numbers)


def test_values_outside_the_range_are_refused_when_read_or_written():
    lengthgen.compile(lambda x: x + 4, values="0..9", max_length=6, out="m")
    assert lengthgen.run("m", ["1"], generate=3)[0].generated == (5, 9, 13)
    with pytest.raises(LengthgenError, match="the model wrote 13"):
        lengthgen.run("m", ["1"], generate=4)
    with pytest.raises(LengthgenError, match="word 2: the word has 10"):
        lengthgen.run("m", ["1", "2 10"])


def test_generation_is_cut_off_at_the_length():
    lengthgen.compile(lambda x: 1 - x, values="0..1", max_length=4, out="m")
    assert lengthgen.run("m", ["1"], generate=4)[0].generated == (0, 1, 0, 1)
    (longer,) = lengthgen.run("m", ["1"], generate=5)
    assert (longer.generated, longer.cut_off) == ((0, 1, 0, 1), True)


def test_many_logits_are_computed_in_pieces(monkeypatch):
    monkeypatch.setattr(reading, "_MAX_ACTIVATIONS", 10_000)
    compiled = compile_raspl(trace(lambda x: x), range(500), 9)
    tokens = compiled.started(np.zeros((50, 9), np.int64))
    pieces = reading.logits_in_pieces(compiled.model, tokens, np.arange(10))
    assert max(piece.numel() for piece in pieces) <= 10_000


def test_what_is_too_large_is_refused_before_it_is_built(monkeypatch):
    def product(x):
        return x * raspl.shift_right(x, 1)

    with pytest.raises(LengthgenError, match="the limit is") as refusal:
        lengthgen.compile(product, values="0..5000", out="m")
    assert "x * raspl.shift_right" in str(refusal.value)
    monkeypatch.setattr(memory, "_SHARE_TO_USE", 1e-9)
    monkeypatch.setattr(memory, "_NEGLIGIBLE_BYTES", 0)
    with pytest.raises(LengthgenError, match=r"parameters .* needs about"):
        lengthgen.compile(product, out="m")
