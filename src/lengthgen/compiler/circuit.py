"""The one form to which every language is lowered: heads and units that write named directions.

The model reads a start token and then the word. Every form that a circuit hands out is 0 at the
start token, so nothing there is ever counted or selected by accident.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lengthgen.compiler.linear import Direction, Linear
from lengthgen.compiler.rounding import NOTHING, ONCE, Growth
from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Ints
from lengthgen.core.wording import shorten
from lengthgen.model.config import Band, Period

START, ALWAYS = "<start>", "1"
"""The first two directions: 1 at the start token, and 1 at every other."""
MAX_UNITS = 500_000
MAX_DIRECTIONS = 100_000


class Head(NamedTuple):
    """Its score is the sum of `query * key` over the pairs, plus its band's."""

    stage: int
    pairs: tuple[tuple[Linear, Linear], ...]
    band: Band | None


class Unit(NamedTuple):
    heaviside: bool
    reads: Linear

    @property
    def stage(self) -> int:
        return self.reads.stage // 2 * 2 + 2


@dataclass(frozen=True)
class Lowered:
    circuit: "Circuit"
    outputs: dict[str, Linear]
    """The logits."""


class Circuit:
    """Grows as a program is lowered. Each head and unit runs as early as its inputs allow."""

    def __init__(self, tokens: Sequence[str], *, max_length: int | None = None) -> None:
        self.vocabulary = (*tokens, START)
        self.max_length = max_length
        """If given, positions have a table of this length. If not, they can only be periodic."""
        self.directions: list[Direction] = []
        self.by_token: dict[Direction, Ints] = {}
        self.by_position: dict[Direction, Ints] = {}
        self.by_period: dict[Direction, Period] = {}
        self.heads: dict[Head, dict[Direction, Linear]] = {}
        self.units: dict[Unit, dict[Direction, float]] = {}
        self.demands: list[Growth] = []
        """The circuit is exact while each of these, times the unit roundoff, is below 1."""
        self._uses_of_name = Counter[str]()
        self.start = self._embedded(START, np.append(np.zeros(len(tokens), np.int64), 1))
        self.one = self.of_token(ALWAYS, np.ones(len(tokens), np.int64))

    def of_token(self, name: str, values: Ints) -> Linear:
        return self._embedded(name, np.append(values, 0))

    def of_position(self, name: str, values: Ints) -> Linear:
        direction = self._direction(name, 0, np.abs(values).max() * ONCE)
        self.by_position[direction] = np.append(0, values)
        return Linear({direction: 1})

    def of_period(self, name: str, period: Period) -> Linear:
        direction = self._direction(name, 0, ONCE)
        self.by_period[direction] = period
        if period.remainder == 0:
            self.by_token[direction] = -next(iter(self.by_token.values()))  # cancels it at start
        return Linear({direction: 1})

    def attend(
        self,
        name: str,
        value: Linear,
        size: Growth,
        error: Growth = NOTHING,
        *,
        pairs: Iterable[tuple[Linear, Linear]] = (),
        band: Band | None = None,
    ) -> Linear:
        """The mean of `value` under a head's softmax. Without scores it is the running mean."""
        pairs = tuple((query, key) for query, key in pairs if query and key)
        ready = max(form.stage for form in (value, *(form for pair in pairs for form in pair)))
        head = Head(ready + 1 + ready % 2, pairs, band)
        direction = self._direction(name, head.stage, size, error)
        self.heads.setdefault(head, {})[direction] = value
        (start,) = self.start.weights
        return Linear({direction: 1, start: -value.weights.get(start, 0)})

    def steps(self, name: str, steps: Iterable[tuple[Linear, int]], size: int = 1) -> Linear:
        """The exact sum of the heights whose forms are above 0."""
        units = [(Unit(True, form - self.start), height) for form, height in steps]
        self.demands.append(float(sum(abs(height) for _, height in units)) * ONCE)
        return self._written(name, units, size * ONCE, NOTHING)

    def ramps(
        self, name: str, ramps: Iterable[tuple[Linear, int]], size: Growth, error: Growth = NOTHING
    ) -> Linear:
        """The sum of each slope times the ReLU of its form."""
        units = [(Unit(False, form), slope) for form, slope in ramps if form]
        return self._written(name, units, size, error)

    def exactly(self, form: Linear) -> Linear:
        """Demand that no sum in a form of whole numbers and halves is rounded."""
        self.demands.append(2 * form.size)
        return form

    def _embedded(self, name: str, values: Ints) -> Linear:
        direction = self._direction(name, 0, np.abs(values).max() * ONCE)
        self.by_token[direction] = values
        return Linear({direction: 1})

    def _written(
        self, name: str, units: Sequence[tuple[Unit, int]], size: Growth, error: Growth
    ) -> Linear:
        if not units:
            return Linear()
        direction = self._direction(name, max(unit.stage for unit, _ in units), size, error)
        for unit, weight in units:
            writes = self.units.setdefault(unit, {})
            writes[direction] = writes.get(direction, 0) + weight
        require_units(len(self.units))
        return Linear({direction: 1})

    def _direction(self, name: str, stage: int, size: Growth, error: Growth = NOTHING) -> Direction:
        if len(self.directions) == MAX_DIRECTIONS:
            raise LengthgenError(f"the model would pass the limit of {MAX_DIRECTIONS:,} in width")
        unique = name = shorten(name)
        while self._uses_of_name[unique]:
            self._uses_of_name[name] += 1
            unique = f"{name} ({self._uses_of_name[name]})"
        self._uses_of_name[unique] += 1
        self.directions.append(Direction(len(self.directions), unique, stage, size, error))
        return self.directions[-1]


def require_units(count: int) -> None:
    if count > MAX_UNITS:
        raise LengthgenError(
            f"the model would need {count:,} hidden units or more, and the limit is {MAX_UNITS:,}",
            "use smaller windows, `--values` or `--max-length`",
        )
