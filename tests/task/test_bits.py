"""Parity with its scratchpads, and Boolean AND."""

from itertools import chain, product
from pathlib import Path

import numpy as np
import pytest

import lengthgen
from lengthgen.task.catalogue.boolean_and import min_degree_interpolator


@pytest.mark.parametrize("length", [0, 1, 2, 3, 150])
def test_parity(length):
    for example in lengthgen.sample("parity", length=length, count=20):
        assert len(example.prompt) == length
        assert example.answer == ("eo"[example.prompt.count("1") % 2],)


def test_the_parity_scratchpads():
    for example in lengthgen.sample("parity:scratchpad", length=9, count=30):
        hints, bits = example.prompt[::2], example.prompt[1::2]
        assert list(hints) == sorted(set(hints), key=lambda hint: int(hint[1:]))
        ones = [hint for hint, bit in zip(hints, bits, strict=True) if bit == "1"]
        assert list(example.answer) == [
            "+",
            *chain(*((h, "-+"[n % 2]) for n, h in enumerate(ones))),
        ]
    for example in lengthgen.sample("parity:scratchpad", inputs="consecutive_hints", length=9):
        assert int(example.prompt[-2][1:]) - int(example.prompt[0][1:]) == 8
    for example in lengthgen.sample("parity:scratchpad_hard", length=30, count=30):
        ones = example.prompt.count("1")
        assert "".join(example.answer) == f"{ones % 10},{ones % 2}"


def test_boolean_and_never_trains_on_a_late_zero():
    def zeros(inputs):
        examples = lengthgen.sample("boolean_and", inputs=inputs, length=20, count=600)
        assert all(e.answer == ("1" if "0" not in e.prompt else "0",) for e in examples)
        assert sum(e.answer == ("1",) for e in examples) == 300
        return {e.prompt.index("0") for e in examples if "0" in e.prompt}

    assert (zeros(None), zeros("late_zero")) == (set(range(15)), set(range(15, 20)))


def test_the_interpolator_has_the_least_degree_and_ignores_constant_bits():
    cube = np.array(list(product((0, 1), repeat=3)))
    seen = cube[cube[:, 2] == 1]
    function = min_degree_interpolator(seen, seen[:, 0] ^ seen[:, 1] ^ seen[:, 2])
    assert function(cube).tolist() == (cube[:, 0] ^ cube[:, 1] ^ 1).tolist()


def test_stress_tests_are_scored_beside_the_interpolator_and_reported():
    trained = lengthgen.train(
        "boolean_and", test_length=24, steps=20, examples=100, out="s/runs/one"
    )
    (test,) = trained.run.stress_tests
    assert (test.inputs, test.baseline_exact_match) == ("late_zero", 0.5)
    reported = lengthgen.report("s")
    assert "same length" in reported.findings[0].verdict.warnings[0]
    assert "minimum-degree interpolator" in Path(reported.report).read_text(encoding="utf-8")
    again = lengthgen.eval(trained.directory, inputs="late_zero")
    assert again[0].exact_match == test.bins[0].exact_match


def test_packing_works_when_a_context_holds_barely_one_example():
    training = {"packed": True, "batch_size": 1}
    trained = lengthgen.train(
        "boolean_and", test_length=20, steps=20, examples=8, training=training
    )
    assert trained.run.steps_taken == 20
