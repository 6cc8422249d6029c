"""Lowers a traced RASP-L program to a circuit, for given input values and a given length."""

from collections.abc import Sequence

import numpy as np

from lengthgen.compiler.circuit import Circuit, Lowered
from lengthgen.compiler.maps import lower_map
from lengthgen.compiler.selection import Selection
from lengthgen.compiler.variables import Embedded, Variable, Variables, constant, require_table
from lengthgen.core.errors import LengthgenError
from lengthgen.raspl import graph as g
from lengthgen.raspl.tracing import statements

_LOGIT_GAP = 16
"""Between the right value and the next, so that sampling is nearly as right as the argmax."""


def lower_raspl(graph: g.Graph, values: Sequence[int], max_length: int) -> Lowered:
    require_table(max(len(values), max_length))
    circuit = Circuit(list(map(str, values)), max_length=max_length)
    variables = Variables(circuit)
    tokens = Variable(Embedded(circuit.of_token), np.array(values, np.int64))
    positions = Variable(Embedded(circuit.of_position), np.arange(max_length))
    names = {node: name for name, node in statements(graph).items()}

    known: dict[g.Node, Variable] = {}
    for node in graph.nodes:
        name = names.get(node, f"line {node.place.line}")
        try:
            match node.operation:
                case g.Constant(value):
                    known[node] = constant(value)
                case g.Positions():
                    known[node] = positions
                case g.Map():
                    operands = [known[each] for each in node.operands]
                    known[node] = lower_map(variables, name, node, operands)
                case g.Attend() as attend:
                    known[node] = Selection(variables, name, attend, known).result()
                case _:
                    known[node] = tokens
        except LengthgenError as error:
            if error.span is None:
                raise node.place.error(error.message, error.remedy or "") from None
            remedy = "the weights need a result for every value that might reach this line"
            raise LengthgenError(error.message, remedy, error.span) from None
    return _with_logits(variables, known[graph.output])


def _with_logits(variables: Variables, output: Variable) -> Lowered:
    """Of all k, 2kr - k² is largest at k = r. So one direction can drive every logit."""
    circuit, values = variables.circuit, output.values
    rank = variables.form("rank of output", output.mapped(np.searchsorted(values, output.table)))
    logits = {
        str(value): _LOGIT_GAP * circuit.exactly(2 * k * rank - k * k * circuit.one)
        for k, value in enumerate(values)
    }
    return Lowered(circuit, logits)
