"""Binary and padded decimal addition against Python's integers."""

import re
from itertools import chain

import pytest

import lengthgen


@pytest.mark.parametrize("length", [4, 5, 6, 7, 150])
def test_binary_addition(length):
    for example in lengthgen.sample("binary_addition", length=length, count=20):
        x, y = re.fullmatch(r"(0|1[01]*)\+(0|1[01]*)=", "".join(example.prompt)).groups()
        assert len(example.prompt) == length
        assert "".join(example.answer) == f"{int(x, 2) + int(y, 2):b}"


def operands(example):
    return "".join(token for token in example.prompt if token[0] != "h").split("+")


def longest_carry_chain(example):
    carrying = longest = 0
    for upper, lower in zip(*(each[::-1] for each in operands(example)), strict=True):
        total = int(upper) + int(lower)
        carrying = 1 if total > 9 else carrying + 1 if total == 9 and carrying else 0
        longest = max(longest, carrying)
    return longest


@pytest.mark.parametrize("format", ["plain", "reverse", "hints_forward", "hints_reverse"])
@pytest.mark.parametrize("inputs", [None, "balanced_carry", "hard_carry"])
@pytest.mark.parametrize("length", [1, 5, 63])
def test_addition(format, inputs, length):
    for example in lengthgen.sample(f"addition:{format}", inputs=inputs, length=length, count=20):
        x, y = operands(example)
        assert (len(x), len(y), x[0], y[0]) == (length + 1, length + 1, "0", "0")
        answer = list(f"{int(x) + int(y):0{length + 1}}")
        if format == "reverse":
            answer.reverse()
        elif format != "plain":
            pairs = list(zip(example.prompt[: 2 * length + 2 : 2], answer, strict=True))
            answer = list(chain(*(pairs if format == "hints_forward" else pairs[::-1])))
        assert list(example.answer) == answer


def test_carry_chains():
    def chains(inputs):
        return [
            *map(
                longest_carry_chain,
                lengthgen.sample("addition", inputs=inputs, length=12, count=400),
            )
        ]

    assert set(chains("hard_carry")) == {12}
    assert set(chains("balanced_carry")) >= set(range(1, 13))
    assert max(chains(None)) < 6
