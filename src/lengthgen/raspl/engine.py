"""Runs a graph on a batch of sequences."""

from collections.abc import Collection
from typing import assert_never

import numpy as np

from lengthgen.core.vocabulary import Ints
from lengthgen.raspl import graph as g
from lengthgen.raspl.attention import Lookup, attend, on_distinct
from lengthgen.raspl.graph import VALUE_LIMIT, Graph, Node


def evaluate(graph: Graph, tokens: Ints, wanted: Collection[Node]) -> dict[Node, Ints]:
    """The wanted nodes on `tokens`, which has shape (sequences, length)."""
    last_use = {operand: node for node in graph.nodes for operand in node.operands}
    values: dict[Node, Ints] = {}
    for node in graph.nodes:
        values[node] = apply(graph.substitutes.get(node, node), values.__getitem__, tokens)
        for operand in node.operands:
            if last_use[operand] is node and operand not in wanted:
                values.pop(operand, None)
    return {node: values[node] for node in wanted}


def outputs(graph: Graph, tokens: Ints) -> Ints:
    return evaluate(graph, tokens, [graph.output])[graph.output]


def apply(node: Node, lookup: Lookup, tokens: Ints) -> Ints:
    """One node, from the values of its operands."""
    if not tokens.size:
        return tokens
    match operation := node.operation:
        case g.Tokens():
            return tokens
        case g.Positions():
            return np.broadcast_to(np.arange(tokens.shape[1]), tokens.shape)
        case g.Constant(value):
            return np.broadcast_to(np.int64(value), tokens.shape)
        case g.Given(values):
            return values
        case g.Attend():
            return attend(operation, lookup)
        case g.Map(_, on_numbers, on_arrays):
            operands = [lookup(operand) for operand in node.operands]
            try:
                result = on_arrays(*operands) if on_arrays else on_distinct(on_numbers, operands)
            except OverflowError:
                raise node.too_large() from None
            numbers: Ints = result.astype(np.int64, copy=False)
            if numbers.max() >= VALUE_LIMIT or numbers.min() <= -VALUE_LIMIT:
                raise node.too_large()
            return numbers
        case unknown:
            assert_never(unknown)
