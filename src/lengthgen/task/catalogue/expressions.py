"""Modular arithmetic with brackets, and equations, from Delétang et al. (2023)."""

import operator
import re
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from lengthgen.core.vocabulary import Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import AlgorithmicTask, too_much_to_remember
from lengthgen.task.catalogue import Entries
from lengthgen.task.claims import Claim
from lengthgen.task.domain import Case, Domain, OneByOne
from lengthgen.task.layout import Examples
from lengthgen.task.recipes import Changes, Tuning
from lengthgen.task.sizes import Resizable, Size, numerals

_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_ATOMS = {1: ("", ""), 2: ("-", ""), 3: ("(", ")"), 4: ("(-", ")")}
"""By length, what stands before and after the only digit."""
# In a shape, `d` is a digit and `g` a group in brackets.
_WHOLE = re.compile(r"-?d|g")
_BRACKETED = re.compile(r"-?d|(?:-?d|g)([-+*])(?:-?d|g)")


class _Group(NamedTuple):
    shape: list[str]
    values: list[int]


class Brackets(AlgorithmicTask):
    """An expression of 1 to 4 tokens is `d`, `-d`, `(d)` or `(-d)`. A longer one is `(E op E)`,
    cut at a uniform place."""

    train_length = 10
    tuning = Tuning(fast=Changes(layers=3, heads=4, width=64))
    DESCRIPTION: ClassVar = "The value modulo {} of an expression with `+`, `-`, `*` and brackets."
    SIGNS: ClassVar = "+-*"
    MARKS: ClassVar = "()"

    def __init__(self, spec: TaskSpec, modulus: int) -> None:
        letters = [*numerals(modulus), *self.SIGNS, *self.MARKS]
        super().__init__(spec, self.DESCRIPTION.format(modulus), letters)
        self.modulus = modulus

    def _expressions(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        """Each has a tree of its own, and at a batch's size plain loops beat arrays."""
        # The part that starts at a place takes that place's random numbers. No two share one.
        draws = rng.random((count, length)).tolist()
        signs, modulus = self.SIGNS, self.modulus
        tokens: list[str] = []

        def write(start: int, size: int, uniform: list[float]) -> int:
            if size in _ATOMS:
                digit, (before, after) = int(uniform[start] * modulus), _ATOMS[size]
                tokens.extend((*before, str(digit), *after))
                return -digit if "-" in before else digit
            cut, which = divmod(int(uniform[start] * (size - 4) * len(signs)), len(signs))
            tokens.append("(")
            left = write(start + 1, cut + 1, uniform)
            tokens.append(signs[which])
            right = write(start + cut + 3, size - cut - 4, uniform)
            tokens.append(")")
            return int(_OPERATIONS[signs[which]](left, right) % modulus)

        values = np.array([write(0, length, uniform) for uniform in draws], np.int64) % modulus
        return Examples(self.alphabet.encode(tokens).reshape(count, length), values[:, None])

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        return self._expressions(length, count, rng)

    def answer(self, tokens: Sequence[str]) -> int | None:
        """None if this is no prompt of the task."""
        return _value(tokens, self.modulus)

    def domain(self, longest: int) -> Domain:
        return _Expressions(self)

    def claim(self, *, positions: bool) -> Claim:
        return too_much_to_remember(
            "After `((a+((b+((c+0`, the ending `)*0))*1))*1)` gives a + b, and others give a or "
            "a + b + c. So every one of n digits counts. This reduction is our own."
        )


class Equation(Brackets):
    """An expression with `x` in place of one digit, then `=` and its value."""

    shortest = 3
    DESCRIPTION = "The `x` that solves an equation modulo {}, with `+`, `-` and brackets."
    SIGNS = "+-"
    MARKS = "()x="

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        sides, values = self._expressions(length - 2, count, rng)
        hidden = np.where(sides < self.modulus, rng.random(sides.shape), -1).argmax(axis=1)
        answers = sides[np.arange(count), hidden, None]
        sides[np.arange(count), hidden] = self.alphabet["x"]
        return Examples(
            np.hstack([sides, np.full_like(values, self.alphabet["="]), values]), answers
        )

    def answer(self, tokens: Sequence[str]) -> int | None:
        side = tokens[:-2]
        if side.count("x") != 1 or tokens[-2] != "=" or not tokens[-1].isdigit():
            return None
        at_0, at_1 = (
            _value([x if token == "x" else token for token in side], self.modulus) for x in "01"
        )
        if at_0 is None or at_1 is None:
            return None
        return (int(tokens[-1]) - at_0) * (at_1 - at_0) % self.modulus  # the slope is 1 or -1

    def claim(self, *, positions: bool) -> Claim:
        return too_much_to_remember(
            "After `(0±((0±((0±x`, an ending such as `)+0))+1))=0` gives the product of the signs "
            "inside the bracket that gets the 1. So every one of n signs but the first counts. "
            "This reduction is our own."
        )


def _value(tokens: Sequence[str], modulus: int) -> int | None:
    groups = [_Group([], [])]
    for token in tokens:
        shape, values = groups[-1]
        if token == "(":
            groups.append(_Group([], []))
        elif token == ")":
            groups.pop()
            if not groups or not (match := _BRACKETED.fullmatch("".join(shape))):
                return None
            groups[-1].shape.append("g")
            groups[-1].values.append(_combined(match, values) % modulus)
        elif token.isdigit():
            is_negated = shape[-1:] == ["-"] and shape[-2:-1] not in (["d"], ["g"])
            values.append(-int(token) if is_negated else int(token))
            shape.append("d")
        else:
            shape.append(token)
    shape, values = groups[0]
    return values[0] % modulus if len(groups) == 1 and _WHOLE.fullmatch("".join(shape)) else None


def _combined(match: re.Match[str], values: list[int]) -> int:
    return int(_OPERATIONS[match[1]](*values)) if match[1] else values[0]


class _Expressions(OneByOne):
    def __init__(self, task: Brackets) -> None:
        super().__init__(len(task.alphabet))
        self._task = task

    def case(self, word: Ints) -> Case | None:
        answer = self._task.answer(self._task.alphabet.decode(word))
        return None if answer is None else Case(len(word), tuple(word.tolist()), (answer,))

    def structured(self, size: int, count: int, rng: np.random.Generator) -> Ints:
        """Patterns are never well formed, so they only supply the digits of drawn expressions."""
        words = super().structured(size, count, rng)
        if not self._task.has_length(size):
            return words
        drawn, modulus = self._task.draw(size, count, rng, range(0)).prompts, self._task.modulus
        return np.where(drawn < modulus, words % modulus, drawn)


_MODULUS = Size("the modulus", 5, 3, 1_000)

ENTRIES: Entries = {
    "modular_arithmetic_brackets": Resizable(_MODULUS, plain=Brackets),
    "solve_equation": Resizable(_MODULUS, plain=Equation),
}
