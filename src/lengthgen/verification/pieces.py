"""Runs a program on a word given as runs, in time that does not grow with their lengths.

A value is kept as pieces. Within a piece, it changes by the same amount every `stride` letters,
so its first two strides tell all. This shares nothing with the methods whose witnesses it checks.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations, pairwise
from typing import assert_never

from lengthgen.core.budget import Budget
from lengthgen.crasp import Program
from lengthgen.crasp import operators as op
from lengthgen.results.programs import Runs

_LONGEST_STRIDE = 1000


@dataclass
class _Track:
    """A value after each number of letters."""

    stride: int
    starts: list[int]
    samples: list[list[int]]

    def at(self, letters: int) -> int:
        piece = bisect_right(self.starts, letters) - 1
        laps, offset = divmod(letters - self.starts[piece], self.stride)
        first = self.samples[piece][offset]
        return first + laps * (self.samples[piece][offset + self.stride] - first) if laps else first


def final_values(program: Program, word: Runs, budget: Budget) -> list[int]:
    """Each output at the end of the word, in exact arithmetic."""
    order = program.steps_needed(program.outputs)
    counted: set[int] = set()
    for index in reversed(order):
        step = program.steps[index]
        if index in counted or isinstance(step.operator, op.Count | op.Window):
            counted.update(step.operands)
    tests = (program.steps[index].operator for index in counted)
    run = _Run(word, _stride(t.modulus for t in tests if isinstance(t, op.Periodic)), budget)
    tracks: dict[int, _Track] = {}
    for index in order:
        step = program.steps[index]
        operands = [tracks[each] for each in step.operands]
        tracks[index] = run.apply(step.operator, operands, everywhere=index in counted)
    return [tracks[program.step_of[name]].at(run.length) for name in program.outputs]


def _stride(moduli: Iterable[int]) -> int:
    stride = 1
    for modulus in sorted(moduli):
        if math.lcm(stride, modulus) <= _LONGEST_STRIDE:
            stride = math.lcm(stride, modulus)
    return stride


class _Run:
    def __init__(self, word: Runs, stride: int, budget: Budget) -> None:
        self._letters = [None, *(letter for letter, _ in word)]
        self._ends = list(accumulate((count for _, count in word), initial=0))
        self._stride = stride
        self._budget = budget
        self.length = self._ends[-1]

    def apply(self, operator: op.Operator, operands: list[_Track], *, everywhere: bool) -> _Track:
        if isinstance(operator, op.Count | op.Window):
            operands = [self._running_total(operands[0])]
        starts = self._sorted(self._cuts(operator, operands)) if everywhere else [self.length]
        samples = [
            [self._value(operator, operands, letters) for letters in piece[: 2 * self._stride]]
            for piece in self._pieces(starts)
        ]
        return _Track(self._stride, starts, samples)

    def _sorted(self, cuts: Iterable[int]) -> list[int]:
        kept = {0, min(1, self.length)}
        for cut in cuts:
            self._budget.spend()
            if cut <= self.length:
                kept.add(cut)
        return sorted(kept)

    def _pieces(self, starts: Sequence[int]) -> Iterator[range]:
        for start, stop in pairwise([*starts, self.length + 1]):
            self._budget.spend()
            yield range(start, stop)

    def _running_total(self, holds: _Track) -> _Track:
        total = _Track(self._stride, [0], [[0]])
        for piece in self._pieces(holds.starts[1:]):
            hits = map(holds.at, piece[: 2 * self._stride])
            sums = list(accumulate(hits, initial=total.at(piece.start - 1)))
            total.starts.append(piece.start)
            total.samples.append(sums[1:])
        return total

    def _cuts(self, operator: op.Operator, operands: list[_Track]) -> Iterator[int]:
        """Every place where a piece of the result may have to begin."""
        shared = [start for operand in operands for start in operand.starts]
        yield from shared
        match operator:
            case op.Letter():
                yield from (end + 1 for end in self._ends)
            case op.Periodic(modulus, remainder) if self._stride % modulus:
                for hit in range(remainder + 1, self.length + 1, modulus):
                    yield from (hit, hit + 1)
            case op.Window(near, far):
                yield from (start + delay for start in shared for delay in (near, far + 1))
            case op.Compare() | op.Extreme():
                for piece in self._pieces(self._sorted(shared)):
                    for first, second in combinations(operands, 2):
                        yield from self._crossings(first.at, second.at, piece)

    def _crossings(
        self, first: Callable[[int], int], second: Callable[[int], int], piece: range
    ) -> Iterator[int]:
        for letters, later in zip(piece, piece[self._stride : 2 * self._stride], strict=False):
            gap = first(letters) - second(letters)
            closing = gap - first(later) + second(later)
            if closing and (meeting := letters + gap // closing * self._stride) in piece:
                yield from (meeting, meeting + 1)

    def _value(self, operator: op.Operator, operands: list[_Track], letters: int) -> int:
        values = [operand.at(letters) for operand in operands]
        match operator:
            case op.Letter(token):
                return self._letters[bisect_right(self._ends, letters - 1)] == token
            case op.Truth(constant) | op.Constant(constant):
                return constant
            case op.Periodic(modulus, remainder):
                return (letters - 1) % modulus == remainder
            case op.Not():
                return not values[0]
            case op.And():
                return all(values)
            case op.Or():
                return any(values)
            case op.Compare(relation):
                return bool(op.RELATIONS[relation](*values))
            case op.Count():
                return values[0]
            case op.Window(near, far):
                total = operands[0].at
                return total(max(letters - near, 0)) - total(max(letters - far - 1, 0))
            case op.Choose():
                return values[1] if values[0] else values[2]
            case op.Sum(weights):
                return sum(weight * value for weight, value in zip(weights, values, strict=True))
            case op.Extreme(which):
                return min(values) if which == "min" else max(values)
            case unknown:
                assert_never(unknown)
