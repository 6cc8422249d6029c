"""The sums, products and square roots of Delétang et al. (2023). Other bases are other sizes."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import RandomString, StringTask, too_much_to_remember
from lengthgen.task.catalogue import Entries
from lengthgen.task.claims import Claim
from lengthgen.task.layout import UNSCORED
from lengthgen.task.recipes import Changes, Tuning
from lengthgen.task.sizes import Resizable, Size, numerals

Wide: TypeAlias = NDArray[Any]
"""Whole numbers: of 64 bits where those suffice, and else Python's."""

_BASE = Size("the base", 2, 2, 100)
_TUNING = Tuning(fast=Changes(layers=3, heads=4, width=64))
_OPERATIONS: dict[str, tuple[str, Callable[[Wide, Wide], Wide]]] = {
    "+": ("sum", operator.add),
    "*": ("product", operator.mul),
}


def _powers(base: int, count: int) -> Wide:
    kind = np.int64 if base**count < 2**63 else object
    return np.array([base**exponent for exponent in range(count)], kind)


class LowDigitFirst(StringTask):
    """`0 1 1 + 1 0` is answered by `1 1 1`. The operands are positive, and may have high zeros."""

    shortest = 3
    train_length = 10
    tuning = _TUNING

    def __init__(self, spec: TaskSpec, base: int, sign: str) -> None:
        result, self._operation = _OPERATIONS[sign]
        description = f"The {result} of two numbers in base {base}, all with the low digit first."
        super().__init__(spec, description, [*numerals(base), sign])
        self._base = base

    def longest_answer(self, length: int) -> int:
        return length - 1

    def prompts(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        signs = np.arange(length) == rng.integers(1, length - 1, size=(count, 1))
        prompts = np.where(signs, self._base, rng.integers(self._base, size=(count, length)))
        for operand in self._operands(prompts):
            while (zero := np.count_nonzero(prompts * operand, axis=1) == 0).any():
                again = operand & zero[:, None]
                prompts[again] = rng.integers(self._base, size=again.sum())
        return prompts

    def _operands(self, prompts: Ints) -> tuple[Bools, Bools]:
        is_sign = prompts == self._base
        seen = is_sign.cumsum(axis=1) > 0
        return ~seen, seen & ~is_sign

    def valid(self, prompts: Ints) -> Bools:
        first, second = ((prompts * each).any(axis=1) for each in self._operands(prompts))
        return np.asarray(first & second & ((prompts == self._base).sum(axis=1) == 1))

    def answers(self, prompts: Ints) -> Ints:
        powers = _powers(self._base, prompts.shape[1])
        first, second = self._operands(prompts)
        shifted = (prompts * second) @ powers // powers[first.sum(axis=1) + 1]
        rests = self._operation((prompts * first) @ powers, shifted)[:, None] // powers[:-1]
        return np.where(rests > 0, rests % self._base, UNSCORED).astype(np.int64)

    def claim(self, *, positions: bool) -> Claim:
        return too_much_to_remember("With 1 as the second operand, the answer gives all the first.")


class SquareRoot(RandomString):
    train_length = 10
    tuning = _TUNING

    def __init__(self, spec: TaskSpec, base: int) -> None:
        description = f"The floor of a square root in base {base}, with the high digit first."
        super().__init__(spec, description, numerals(base))

    def longest_answer(self, length: int) -> int:
        return (length + 1) // 2

    def prompts(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        prompts = super().prompts(length, count, rng)
        while (zero := ~self.valid(prompts)).any():
            prompts[zero] = super().prompts(length, int(zero.sum()), rng)
        return prompts

    def valid(self, prompts: Ints) -> Bools:
        return np.asarray(prompts.any(axis=1))

    def answers(self, prompts: Ints) -> Ints:
        base, length = len(self.alphabet), prompts.shape[1]
        powers = _powers(base, length)[::-1]
        roots = np.array([*map(math.isqrt, (prompts @ powers).tolist())], powers.dtype)
        return np.asarray(roots[:, None] // powers[-self.longest_answer(length) :] % base, np.int64)

    def claim(self, *, positions: bool) -> Claim:
        return too_much_to_remember("Each number of n/2 digits is the root of one of n digits.")


ENTRIES: Entries = {
    "binary_sum": Resizable(_BASE, plain=partial(LowDigitFirst, sign="+")),
    "binary_product": Resizable(_BASE, plain=partial(LowDigitFirst, sign="*")),
    "square_root": Resizable(_BASE, plain=SquareRoot),
}
