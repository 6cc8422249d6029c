"""From a Python function to its graph."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from typing import Any, TypeAlias

from lengthgen.core.user_code import Place, blaming
from lengthgen.core.wording import shorten
from lengthgen.raspl.graph import Graph, Node, Tokens
from lengthgen.raspl.sequences import Traced, new_node

Function: TypeAlias = Callable[[Any], Any]


def trace(function: Function) -> Graph:
    name = getattr(function, "__name__", "the program")
    code = getattr(function, "__code__", None)
    tokens = new_node(Tokens())
    if code:
        tokens = replace(tokens, place=Place(code, 0, code.co_firstlineno))
    with blaming(function, f"tracing `{name}`"):
        result = function(Traced(tokens))
    if not isinstance(result, Traced):
        raise tokens.place.error(
            f"`{name}` returns {shorten(repr(result))}, not a sequence",
            "return one value for each position, computed from the input",
        )
    return Graph.of(result.node)


def statements(graph: Graph) -> dict[str, Node]:
    """The last result of each line that computes something, named as the line names it."""
    named = {}
    uses = Counter[str]()
    for _, nodes in groupby(graph.operations(), lambda node: (node.place.code, node.place.line)):
        *_, node = nodes
        assignment = re.match(r"(\w+)\s*(?:[-+*%&|^]|//)?=(?!=)", node.place.text)
        name = assignment[1] if assignment else f"line {node.place.line}"
        name = "output" if node is graph.output else name
        uses[name] += 1
        named[name if uses[name] == 1 else f"{name} ({uses[name]})"] = node
    return named
