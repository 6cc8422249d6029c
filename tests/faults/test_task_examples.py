"""What is shown of a task, and what is said when it has no example of a length."""

import json

import pytest
from support.samples import written

import lengthgen
from lengthgen import LengthgenError

FLIP_FLOP = {
    "start": "S",
    "accept": ["m0", "m1"],
    "transitions": {
        "S": {"w": "W"},
        "W": {"0": "m0", "1": "m1"},
        **{f"m{bit}": {"w": "W", "i": f"i{bit}", "r": f"r{bit}"} for bit in "01"},
        **{f"i{bit}": dict.fromkeys("01", f"m{bit}") for bit in "01"},
        **{f"r{bit}": {bit: f"m{bit}"} for bit in "01"},
    },
}


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"task": "sort", "length": 200}, 150),
        ({"task": "count", "length": 1_000}, 155),
        ({"task": "induction_stride2_max384", "length": 1_000}, 385),
        ({"task": "addition:hints_reverse", "length": 100}, 63),
        ({"task": "d_2:scratchpad", "length": 200}, 64),
        ({"regex": "ab|abc", "length": 100}, 3),
        ({"regex": "a{80}b*", "length": 10}, 80),
    ],
)
def test_a_length_far_from_any_example_gets_the_nearest_that_has_some(arguments, named):
    with pytest.raises(LengthgenError, match=rf"help: .*\b{named}$"):
        lengthgen.sample(**arguments)


def test_so_it_is_for_a_file_of_examples():
    rows = "".join(f"x{n:b},{n.bit_count() % 2}\n" for n in range(1, 512))
    with pytest.raises(LengthgenError, match=r"help: .*\b10$"):
        lengthgen.sample(written("words.csv", f"prompt,answer\n{rows}"), length=200)


def test_advice_shows_a_language_by_a_member():
    advice = lengthgen.advise(written("flipflop.json", json.dumps(FLIP_FLOP)), train_length=8)
    examples = [each.example for each in (advice.given, *advice.suggestions)]
    assert len(examples) > 1
    assert {example.answer[-1] for example in examples} == {"accept"}
