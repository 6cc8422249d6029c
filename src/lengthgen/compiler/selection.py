"""RASP-L's selectors and aggregations in a circuit, after Zhou et al. (2024).

Scores are whole numbers. A key loses points for each condition that it breaks, and the start token
scores 0. So the start token wins, and supplies the default, exactly when no key is selected.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from lengthgen.compiler.linear import Linear, total
from lengthgen.compiler.rounding import NOTHING, ONCE
from lengthgen.compiler.variables import Measured, Variable, Variables, constant, require_table
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.raspl.attention import on_distinct
from lengthgen.raspl.conditions import (
    AllOf,
    Condition,
    Opaque,
    Relation,
    holds,
    keys_of,
    queries_of,
)
from lengthgen.raspl.graph import Attend, Node, Positions

Pairs: TypeAlias = list[tuple[Linear, Linear]]

SHARPNESS = 1024
"""exp(-1024) is 0 even in float64, so a key that scores one point less gets no weight at all."""


class Selection:
    def __init__(
        self, variables: Variables, name: str, attend: Attend, known: Mapping[Node, Variable]
    ) -> None:
        self._variables = variables
        self._circuit = variables.circuit
        self._name = name
        self._attend = attend
        self._known = known
        self._longest = self._circuit.max_length or 0
        condition = attend.condition
        self._parts = condition.parts if isinstance(condition, AllOf) else (condition,)

    def result(self) -> Variable:
        values, reduction = self._known[self._attend.values], self._attend.reduction
        if reduction == "width":
            return self._width()
        alike = values.is_constant or any(map(_names_one_position, self._parts))
        if reduction == "mean" and not alike:
            return self._mean(values)
        return self._one_value(values, 0 if alike else 1 if reduction == "max" else -1)

    def _width(self) -> Variable:
        """The start token ties with the w keys selected, and gets 1/(w + 1) of the attention."""
        share = self._head(self._circuit.start, self._breaches(), 1)
        widths = np.arange(self._longest + 1)
        self._circuit.demands.append(16 * (self._longest + 2) * ONCE)
        return Variable(Measured(-share, -1 / (widths[1:] + 0.5)), widths)

    def _one_value(self, values: Variable, preference: int) -> Variable:
        """The keys that win all hold one value, so it is enough to fetch its rank."""
        circuit, default = self._circuit, self._attend.default
        outcomes = np.union1d(values.table, [default])
        ranks = values.mapped(np.searchsorted(outcomes, values.table))
        rank, count = self._variables.form(f"rank in {self._name}", ranks), len(outcomes)
        bonus = preference * rank + (count if preference < 0 else 1) * circuit.one
        fallback = int(np.searchsorted(outcomes, default)) * circuit.start
        fetched = self._head(rank + fallback, self._breaches(), count + 1, bonus)
        circuit.demands.append(2 * (self._longest + 8) * count * ONCE)
        return Variable(Measured(fetched, np.arange(1.0, count, dtype=float) - 0.5), outcomes)

    def _mean(self, values: Variable) -> Variable:
        """A mean of n whole numbers is a whole number, or at least 1/n from one."""
        circuit, default, longest = self._circuit, self._attend.default, self._longest
        low, high = int(values.values[0]), int(values.values[-1])
        require_table(high - low)
        outcomes = np.union1d(np.arange(low, high + 1), [default])
        value = self._variables.form(f"value in {self._name}", values) + default * circuit.start
        mean = self._head(value, self._breaches(), 2, circuit.one)
        circuit.demands.append(2.0 * longest * (longest + 8) * np.abs(outcomes).max() * ONCE)
        above, margin = outcomes[1:], 0.5 / longest
        toward_zero = np.where(above > 0, above - margin, above - 1 + margin)
        return Variable(Measured(mean, toward_zero), outcomes)

    def _head(
        self, value: Linear, breaches: Pairs, penalty: int, bonus: Linear | None = None
    ) -> Linear:
        circuit = self._circuit
        by_query = {circuit.one: [bonus or Linear()]}
        for query, key in breaches:
            by_query.setdefault(query, []).append(-penalty * key)
        pairs = [(query, total(keys)) for query, keys in by_query.items()]
        circuit.demands.append(sum((query.size[0] * key.size for query, key in pairs), NOTHING))
        sharp = [(SHARPNESS * query, key) for query, key in pairs]
        return circuit.attend(
            f"{self._name}, fetched", circuit.exactly(value), value.size, pairs=sharp
        )

    def _breaches(self) -> Pairs:
        """Products whose sum is 0 for a selected key, and otherwise at least 1."""
        return [pair for part in self._parts for pair in self._breaches_of(part)]

    def _breaches_of(self, part: Condition[Node]) -> Iterator[tuple[Linear, Linear]]:
        if isinstance(part, Relation) and part.comparison == "==" and part.key and part.query:
            key, query = self._known[part.key], self._known[part.query]
            if not (key.is_constant or query.is_constant):
                return self._differing_bits(key, query.mapped(query.table + part.offset))
        return self._by_table(part)

    def _differing_bits(self, key: Variable, query: Variable) -> Iterator[tuple[Linear, Linear]]:
        """Equality costs a direction for each bit of a code, and not one for each value."""
        shared = np.intersect1d(key.table, query.table)
        codes = [
            np.where(np.isin(each.table, shared), np.searchsorted(shared, each.table), unmatched)
            for unmatched, each in enumerate((key, query), start=len(shared))
        ]
        one = self._circuit.one
        for bit in range(int(max(map(np.max, codes))).bit_length()):
            k, q = (
                self._variables.form(f"{role} bit {bit} of {self._name}", each.mapped(c >> bit & 1))
                for role, each, c in zip(("key", "query"), (key, query), codes, strict=True)
            )
            yield from ((one, k), (q, one - 2 * k))

    def _by_table(self, part: Condition[Node]) -> Iterator[tuple[Linear, Linear]]:
        """Any predicate: one side says which class it is in, and the other which ones it fails."""
        keys, key_class = self._cases(keys_of(part))
        queries, query_class = self._cases(queries_of(part))
        shape = (int(key_class.table.max()) + 1, int(query_class.table.max()) + 1)
        require_table(shape[0] * shape[1])

        def call(opaque: Opaque[Node]) -> Bools:
            columns = [*(keys[k][:, None] for k in opaque.keys), *map(queries.get, opaque.queries)]
            arguments = [np.broadcast_to(np.asarray(each), shape) for each in columns]
            return np.not_equal(on_distinct(opaque.function, arguments), 0)

        selected = holds(part, lambda node: keys[node][:, None], queries.__getitem__, call)
        fails = ~np.broadcast_to(np.asarray(selected, bool), shape)
        if len(np.unique(fails, axis=0)) < len(np.unique(fails.T, axis=0)):
            return ((q, k) for k, q in self._factors(fails, key_class, query_class, "key"))
        return self._factors(fails.T, query_class, key_class, "query")

    def _factors(
        self, fails: Bools, by_row: Variable, by_column: Variable, role: str
    ) -> Iterator[tuple[Linear, Linear]]:
        patterns, pattern_of = np.unique(fails, axis=0, return_inverse=True)
        for number in np.flatnonzero(patterns.any(axis=1)):
            name = f"{role} class {number} of {self._name}"
            member = by_row.mapped(pattern_of.ravel()[by_row.table] == number)
            failing = by_column.mapped(patterns[number][by_column.table])
            yield self._variables.form(name, member), self._variables.form(f"fails {name}", failing)

    def _cases(self, nodes: Sequence[Node]) -> tuple[dict[Node, Ints], Variable]:
        """The combinations of values that the nodes can have, and which one a position has."""
        if not nodes:
            return {}, constant(0)
        shared = self._variables.together(self._name, [self._known[node] for node in nodes])
        cases, which = np.unique([each.table for each in shared], axis=1, return_inverse=True)
        return dict(zip(nodes, cases, strict=True)), shared[0].mapped(which.ravel())


def _names_one_position(part: Condition[Node]) -> bool:
    if not (isinstance(part, Relation) and part.comparison == "==" and part.key):
        return False
    return isinstance(part.key.operation, Positions)
