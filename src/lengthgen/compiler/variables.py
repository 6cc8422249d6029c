"""RASP-L's sequences in a circuit.

Each sequence is a table over the states of one source: the token, the position, or a number in the
stream. Maps only rewrite tables. A table reaches the stream when something needs it there, as a
column of an embedding or as a row of thresholds on its source.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lengthgen.compiler.circuit import Circuit, require_units
from lengthgen.compiler.linear import Linear, total
from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Floats, Ints

MAX_TABLE = 4_000_000


@dataclass(frozen=True, eq=False)
class Embedded:
    """The token or the position, of which any function costs just a direction."""

    write: Callable[[str, Ints], Linear]


@dataclass(frozen=True, eq=False)
class Measured:
    """A form that lies between two neighbouring cuts in each of its states."""

    form: Linear
    cuts: Floats
    exact: Ints | None = None
    """Its value in each state, if rounding cannot have touched it."""


class Variable(NamedTuple):
    source: Embedded | Measured
    table: Ints

    @property
    def values(self) -> Ints:
        return np.unique(self.table)

    @property
    def is_constant(self) -> bool:
        return bool((self.table == self.table[0]).all())

    def mapped(self, table: Ints) -> "Variable":
        return Variable(self.source, np.asarray(table, np.int64))


def constant(value: int) -> Variable:
    return Variable(Measured(Linear(), np.zeros(0)), np.array([value]))


def require_table(cells: int) -> None:
    if cells > MAX_TABLE:
        raise LengthgenError(
            f"this needs a table of {cells:,} entries, and the limit is {MAX_TABLE:,}",
            "use smaller `--values` or `--max-length`, or combine fewer values at once",
        )


class Variables:
    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self._written: dict[tuple[Embedded | Measured, bytes], Linear] = {}

    def form(self, name: str, variable: Variable) -> Linear:
        """The variable's exact value."""
        key = (variable.source, variable.table.tobytes())
        if key not in self._written:
            self._written[key] = self.circuit.exactly(self._write(name, variable))
        return self._written[key]

    def exact(self, form: Linear, values: Ints) -> Variable:
        """A form of exact whole numbers, which takes only these values, in ascending order."""
        self.circuit.exactly(form + (int(np.abs(values).max()) + 1) * self.circuit.start)
        return Variable(Measured(form, values[1:].astype(float) - 0.5, values), values)

    def together(self, name: str, variables: Sequence[Variable]) -> list[Variable]:
        """The same variables as tables over one source, which has a state for each combination."""
        sources = list(dict.fromkeys(each.source for each in variables if not each.is_constant))
        if len(sources) <= 1:
            like = next((each for each in variables if not each.is_constant), constant(0))
            return [
                like.mapped(np.full_like(like.table, each.table[0])) if each.is_constant else each
                for each in variables
            ]

        digits, samples, count = [], {}, 1
        for source in sources:
            own = [each.table for each in variables if each.source is source]
            _, samples[source], classes = np.unique(
                own, axis=1, return_index=True, return_inverse=True
            )
            digits.append(count * self.form(f"class in {name}", Variable(source, classes.ravel())))
            require_table(count := count * len(samples[source]))
        joint = self.exact(total(digits), np.arange(count))
        sizes = [len(samples[source]) for source in sources]
        states = dict(zip(sources, np.unravel_index(joint.table, sizes, order="F"), strict=True))
        return [
            joint.mapped(
                np.full(count, each.table[0])
                if each.is_constant
                else each.table[samples[each.source][states[each.source]]]
            )
            for each in variables
        ]

    def _write(self, name: str, variable: Variable) -> Linear:
        source, table = variable
        one = self.circuit.one
        if variable.is_constant:
            return int(table[0]) * one
        if isinstance(source, Embedded):
            return source.write(name, table)
        rises = np.diff(table)
        if source.exact is not None:
            slope = int(rises[0] // (source.exact[1] - source.exact[0]))
            if (rises == float(slope) * np.diff(source.exact)).all():
                return slope * source.form + (int(table[0]) - slope * int(source.exact[0])) * one
        changes = np.flatnonzero(rises)
        require_units(len(changes))
        steps = [(source.form - float(source.cuts[k]) * one, int(rises[k])) for k in changes]
        base = [(one, int(table[0]))] if table[0] else []
        return self.circuit.steps(name, [*base, *steps], int(np.abs(table).max()))
