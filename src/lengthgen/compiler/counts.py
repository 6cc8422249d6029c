"""C-RASP's counts in a circuit.

Uniform attention gives a count divided by the number of tokens so far, so unbounded counts live in
that scale, and their sizes and errors are given as counts. Bounded ones stay whole numbers, and are
scaled only when they meet an unbounded one.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from math import gcd
from typing import NamedTuple

import numpy as np

from lengthgen.compiler.circuit import ALWAYS, Circuit
from lengthgen.compiler.linear import Direction, Linear, total
from lengthgen.compiler.rounding import NOTHING, ONCE, PER_SUMMAND, PER_TOKEN, Growth, when_summed
from lengthgen.compiler.truths import Truth, Truths

_STEPS = {
    ">": [(1, -0.5)],
    ">=": [(1, 0.5)],
    "<": [(-1, -0.5)],
    "<=": [(-1, 0.5)],
    "!=": [(1, -0.5), (-1, -0.5)],
}
"""A relation holds where `sign * difference + shift > 0` for one pair. The halves keep a tie away
from the threshold, where rounding would decide it."""


class Count(NamedTuple):
    """The sum of three parts."""

    counted: Linear = Linear()
    """Truth values, to be added up over the positions. One head does a whole sum, exactly."""
    scaled: Linear = Linear()
    whole: Linear = Linear()
    """Truth values at this position."""

    @property
    def bounded(self) -> bool:
        return not (self.counted or self.scaled)


def weighted(terms: Iterable[tuple[int, Count]]) -> Count:
    rows = [[weight * part for part in count] for weight, count in terms]
    return Count(*map(total, zip(*rows, strict=True)))


class Counts:
    def __init__(self, circuit: Circuit, truths: Truths) -> None:
        self._circuit = circuit
        self._truths = truths
        self._means: dict[Linear, Linear] = {}
        self._scaled_truths: dict[Direction, Linear] = {}

    @cached_property
    def unit(self) -> Linear:
        """The count 1, which is the weight of the start token."""
        return self._circuit.attend("1/n", self._circuit.start, ONCE, PER_SUMMAND)

    def with_unit(self, count: Count) -> tuple[Linear, Linear]:
        """The count as one form, and the form that stands for 1 in the same scale."""
        if count.bounded:
            return count.whole, self._circuit.one
        return self._scaled(count), self.unit

    def compare(self, name: str, relation: str, difference: Count) -> Truth:
        value, unit = self.with_unit(difference)
        forms = [sign * value + shift * unit for sign, shift in _STEPS.get(relation, _STEPS["!="])]
        for form in forms:
            if difference.bounded:
                self._circuit.exactly(form)
            else:
                self._circuit.demands.append(2 * _error_near_zero(form))
        steps = [(form, 1) for form in forms]
        if relation == "=":
            steps = [(self._circuit.one, 1), *((form, -1) for form in forms)]
        return Truth(forms=(self._circuit.steps(name, steps),))

    def choose(self, name: str, test: Truth, then: Count, otherwise: Count) -> Count:
        holds, one = self._truths.form(test), self._circuit.one
        if then.bounded and otherwise.bounded:
            return Count(whole=self._choose_whole(name, holds, then.whole, otherwise.whole))

        values = [self._scaled(then), self._scaled(otherwise)]
        ramps, error = [], NOTHING
        for value, closed in zip(values, (one - holds, holds), strict=True):
            bar = 2 * int(value.size.sum())  # more than the value is, once it is scaled
            ramps += [(sign * value - bar * closed, sign) for sign in (1, -1) if value]
            cancelled = 2 * bar * PER_TOKEN * (len(closed.weights) > 1)
            own = (value.roundings + 2) * (value.size + cancelled)
            error = np.maximum(error, value.inherited_error + own)
        size = np.maximum(values[0].size, values[1].size)
        return Count(scaled=self._circuit.ramps(name, ramps, size, error))

    def maximum(self, name: str, counts: Sequence[Count]) -> Count:
        if len(counts) == 1:
            return counts[0]
        halves = (counts[: len(counts) // 2], counts[len(counts) // 2 :])
        left, right = (self.maximum(f"part of {name.removeprefix('part of ')}", h) for h in halves)
        if left.bounded and right.bounded:
            leads = self.compare(f"first in {name}", ">", weighted([(1, left), (-1, right)]))
            return self.choose(name, leads, left, right)
        x, y = self._scaled(left), self._scaled(right)
        error = np.maximum(x.inherited_error, y.inherited_error)
        error = error + (x - y).own_error + y.own_error + 2 * (x.size + 2 * y.size)
        ramps = [(x - y, 1), (y, 1), (-y, -1)]
        return Count(scaled=self._circuit.ramps(name, ramps, np.maximum(x.size, y.size), error))

    def _choose_whole(self, name: str, holds: Linear, then: Linear, otherwise: Linear) -> Linear:
        """A term of just one branch stays one term, or nested choices would double them all."""
        fails, terms = self._circuit.one - holds, []
        for each, change in (then - otherwise).weights.items():
            if each in then.weights:
                terms.append(change * self._both(name, holds, each))
            else:
                terms.append(change * (Linear({each: 1}) - self._both(name, fails, each)))
        return total([otherwise, *terms])

    def _both(self, name: str, holds: Linear, other: Direction) -> Linear:
        both = self._truths.conjunction(Truth(forms=(f,)) for f in (holds, Linear({other: 1})))
        return self._truths.form(Truth(both.letters, both.forms, name=f"{other.name} in {name}"))

    def _scaled(self, count: Count) -> Linear:
        wholes = (w * self._scaled_truth(each) for each, w in count.whole.weights.items())
        return total([self._mean(count.counted), count.scaled, *wholes])

    def _scaled_truth(self, truth: Direction) -> Linear:
        """Written so that no term as large as 1 is added and taken away again."""
        if Linear({truth: 1}) == self._circuit.one:
            return self.unit
        if truth not in self._scaled_truths:
            unless = [(self.unit - Linear({truth: 1}), 1)]
            name = f"!({truth.name})/n"
            self._scaled_truths[truth] = self._circuit.ramps(name, unless, ONCE, PER_SUMMAND)
        return self.unit - self._scaled_truths[truth]

    def _mean(self, counted: Linear) -> Linear:
        if not counted:
            return counted
        terms = sorted(counted.weights.items(), key=lambda term: term[0].index)
        factor = gcd(*(int(weight) for _, weight in terms)) * (1 if terms[0][1] > 0 else -1)
        reduced = Linear({each: weight // factor for each, weight in terms})
        if reduced not in self._means:
            weights = reduced.weights.values()
            size = (
                float(max(sum(max(0, sign * w) for w in weights) for sign in (1, -1))) * PER_TOKEN
            )
            self._circuit.demands.append(size)
            self._means[reduced] = self._circuit.attend(
                _name_of_mean(reduced), self._circuit.exactly(reduced), size, when_summed(size)
            )
        return factor * self._means[reduced]


def _error_near_zero(form: Linear) -> Growth:
    """Where the sign of a sum is in doubt, its largest term is no larger than all the others."""
    sizes = [float(abs(weight)) * each.size for each, weight in form.weights.items()]
    others = form.size - max(sizes, key=lambda size: (size[1], size[0]))
    return form.inherited_error + form.roundings * (2 * others + ONCE)


def _name_of_mean(counted: Linear) -> str:
    text = ""
    for direction, weight in counted.weights.items():
        name = {ALWAYS: "true"}.get(direction.name, direction.name)
        factor = "" if abs(weight) == 1 else f"{abs(weight)} * "
        text += f" {'+' if weight > 0 else '-'} {factor}#{f'({name})' if ' ' in name else name}"
    return f"({text[3:]})/n" if len(counted.weights) > 1 else f"{text[3:]}/n"
