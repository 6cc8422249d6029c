"""Runs a program on a batch of words, in time linear in their length.

Every value has shape (words, length + 1). Column t is the value after t letters, so column 0 is
the value on the empty word.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, TypeAlias, assert_never

import numpy as np
from numpy.typing import NDArray

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import FOREIGN, Bools, Ints
from lengthgen.crasp import operators as op
from lengthgen.crasp.program import Program

Values: TypeAlias = NDArray[Any]


def evaluate(program: Program, words: Ints, names: Iterable[str]) -> dict[str, Values]:
    """The named rules at every prefix of `words`, a (words, length) array of letter numbers."""
    wanted = {name: program.step_of[name] for name in names}
    order = program.steps_needed(wanted)
    last_use = {operand: index for index in order for operand in program.steps[index].operands}
    for index in wanted.values():
        last_use.pop(index, None)

    batch = _Batch(program, words, _count_type(program, order, words.shape[1]))
    values: dict[int, Values] = {}
    for index in order:
        step = program.steps[index]
        values[index] = batch.apply(step.operator, [values[each] for each in step.operands])
        for operand in step.operands:
            if last_use.get(operand) == index:
                values.pop(operand, None)
    return {name: values[index] for name, index in wanted.items()}


def outputs(program: Program, words: Ints) -> Values:
    """The output rules, with shape (words, length + 1, outputs)."""
    return np.stack(list(evaluate(program, words, program.outputs).values()), axis=-1)


def accepts(program: Program, words: Ints) -> Bools:
    """Which words the program's language contains."""
    (name,) = program.outputs
    return evaluate(program, words, [name])[name][:, -1].copy()


def _count_type(program: Program, order: Sequence[int], length: int) -> type[np.integer[Any]]:
    """The narrowest integer type that no value, and no partial sum, can overflow."""
    bounds: dict[int, int] = {}
    for index in order:
        step = program.steps[index]
        operands = [bounds[each] for each in step.operands]
        match step.operator:
            case op.Constant(value):
                bound = abs(value)
            case op.Count() | op.Window():
                bound = length
            case op.Sum(weights):
                bound = sum(abs(w) * each for w, each in zip(weights, operands, strict=True))
            case op.Choose() | op.Extreme():
                bound = max(operands)
            case _:
                bound = 1
        if bound >= 2**63:
            raise LengthgenError(
                f"on words of length {length:,}, a count in this program could pass 2^63",
                "use smaller constants",
            )
        bounds[index] = max(bound, 1)
    largest = max(bounds.values())
    return np.int16 if largest < 2**15 else np.int32 if largest < 2**31 else np.int64


class _Batch:
    def __init__(self, program: Program, words: Ints, count_type: type[np.integer[Any]]) -> None:
        self._alphabet = program.alphabet
        self._count_type = count_type
        self._shape = (words.shape[0], words.shape[1] + 1)
        self._letters = np.full(self._shape, FOREIGN, np.int16)
        self._letters[:, 1:] = words

    def apply(self, operator: op.Operator, operands: list[Values]) -> Values:
        match operator:
            case op.Letter(token):
                return np.equal(self._letters, self._alphabet[token])
            case op.Truth(holds):
                return np.broadcast_to(holds, self._shape)
            case op.Periodic(modulus, remainder):
                row = np.zeros(self._shape[1], bool)
                row[(remainder + 1) % modulus :: modulus] = True
                return np.broadcast_to(row, self._shape)
            case op.Not():
                return ~operands[0]
            case op.And():
                return reduce(np.logical_and, operands)
            case op.Or():
                return reduce(np.logical_or, operands)
            case op.Compare(relation):
                return np.asarray(op.RELATIONS[relation](*operands))
            case op.Constant(value):
                return np.broadcast_to(self._count_type(value), self._shape)
            case op.Count():
                return self._running_total(operands[0])
            case op.Window(near, far) if near == far:
                return self._delay(operands[0], near)
            case op.Window(near, far):
                total = self._running_total(operands[0])
                return np.subtract(self._delay(total, near), self._delay(total, far + 1))
            case op.Choose():
                return np.where(operands[0], operands[1], operands[2])
            case op.Sum(weights):
                total = np.zeros(self._shape, self._count_type)
                for weight, operand in zip(weights, operands, strict=True):
                    total += operand if weight == 1 else weight * operand
                return total
            case op.Extreme(which):
                return reduce(np.minimum if which == "min" else np.maximum, operands)
            case unknown:
                assert_never(unknown)

    def _running_total(self, holds: Values) -> Values:
        total = self._delay(holds, 0)
        return np.cumsum(total, axis=1, out=total)

    def _delay(self, values: Values, places: int) -> Values:
        """Values moved `places` to the right, as counts. The empty prefix is no position."""
        moved = np.zeros(self._shape, self._count_type)
        if places < self._shape[1]:
            moved[:, places + 1 :] = values[:, 1 : self._shape[1] - places]
        return moved
