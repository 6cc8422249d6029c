"""RASP-L's elementwise operations in a circuit."""

from collections.abc import Sequence

import numpy as np

from lengthgen.compiler.rounding import ONCE
from lengthgen.compiler.variables import MAX_TABLE, Variable, Variables, require_table
from lengthgen.core.vocabulary import Ints
from lengthgen.raspl import engine
from lengthgen.raspl.graph import Map, Node
from lengthgen.raspl.operators import WHERE

_OF_THE_DIFFERENCE = (
    "subtract",
    "equal",
    "not_equal",
    "less",
    "less_equal",
    "greater",
    "greater_equal",
)
_SIGNS = {"add": 1, **dict.fromkeys(_OF_THE_DIFFERENCE, -1)}
"""Operations that depend only on `x + sign * y`."""


def lower_map(
    variables: Variables, name: str, node: Node, operands: Sequence[Variable]
) -> Variable:
    assert isinstance(node.operation, Map)
    if len({each.source for each in operands if not each.is_constant}) > 1:
        if node.operation is WHERE:
            return _where(variables, name, *operands)
        if node.operation.name in ("maximum", "minimum"):
            return _extreme(variables, name, *operands, largest=node.operation.name == "maximum")
        if len(operands) == 2 and (found := _of_sum(variables, name, node, *operands)):
            return found
    shared = variables.together(name, operands)
    return shared[0].mapped(_applied(node, [each.table for each in shared]))


def _applied(node: Node, tables: Sequence[Ints]) -> Ints:
    rows = {operand: t.reshape(1, -1) for operand, t in zip(node.operands, tables, strict=True)}
    return engine.apply(node, rows.__getitem__, tables[0].reshape(1, -1)).ravel()


def _of_sum(
    variables: Variables, name: str, node: Node, x: Variable, y: Variable
) -> Variable | None:
    """A function of `x + y` or `x - y` needs a threshold for each sum, and not for each pair."""
    assert isinstance(node.operation, Map)

    def along(sign: int, sums: Ints, table: Ints) -> Variable:
        form = variables.form(f"left of {name}", x) + sign * variables.form(f"right of {name}", y)
        return variables.exact(form, sums).mapped(table)

    pairs = len(x.values) * len(y.values)
    if pairs > MAX_TABLE and (sign := _SIGNS.get(node.operation.name)):
        low, high = (x.values[k] + pick(sign * y.values) for k, pick in ((0, np.min), (-1, np.max)))
        require_table(high - low)
        sums = np.arange(low, high + 1)
        return along(sign, sums, _applied(node, [sums, np.zeros_like(sums)]))

    require_table(pairs)
    left, right = (each.ravel() for each in np.meshgrid(x.values, y.values))
    results = _applied(node, [left, right])
    for sign in (-1, 1):
        sums, first, which = np.unique(left + sign * right, return_index=True, return_inverse=True)
        if len(sums) < pairs and (results[first][which] == results).all():
            return along(sign, sums, results[first])
    return None


def _where(
    variables: Variables, name: str, test: Variable, then: Variable, otherwise: Variable
) -> Variable:
    if test.is_constant:
        return then if test.table[0] else otherwise
    circuit, holds = variables.circuit, test.table != 0
    opens = variables.form(f"test of {name}", test.mapped(holds))
    gates, possible = [], []
    for branch, taken, gate in ((then, holds, opens), (otherwise, ~holds, circuit.one - opens)):
        possible.append(branch.table[taken] if branch.source is test.source else branch.table)
        low, high = int(branch.values[0]), int(branch.values[-1])
        above_low = variables.form(f"branch of {name}", branch) - low * circuit.one
        gates += [
            (circuit.exactly(above_low - (high - low) * (circuit.one - gate)), 1),
            (gate, low),
        ]
    values = np.unique(np.concatenate(possible))
    circuit.demands.append(3.0 * max(np.abs(each.table).max() for each in (then, otherwise)) * ONCE)
    return variables.exact(circuit.ramps(name, gates, np.abs(values).max() * ONCE), values)


def _extreme(
    variables: Variables, name: str, x: Variable, y: Variable, *, largest: bool
) -> Variable:
    left, right = variables.form(f"left of {name}", x), variables.form(f"right of {name}", y)
    difference = variables.circuit.exactly(left - right)
    lead = variables.circuit.ramps(f"lead in {name}", [(difference, 1)], difference.size)
    return variables.exact(right + lead if largest else left - lead, np.union1d(x.table, y.table))
