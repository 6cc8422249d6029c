"""Graphviz, as AALpy, LearnLib, automata-lib and people draw automata in it."""

import re
import warnings
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any, TypeAlias

from lengthgen.automata.diagram import Arc, Diagram, letter_of
from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import MEGABYTE, require_within
from lengthgen.core.source import Source, Span
from lengthgen.core.typography import parse_typeset
from lengthgen.core.wording import shorten

MAX_GRAPHVIZ_BYTES = MEGABYTE
MAX_NESTING = 4
"""The parser's time doubles with each level of braces."""

_Attributes: TypeAlias = dict[str, str]
_BRACE_OR_TEXT = re.compile(r'"(?:\\.|[^"\\])*+"?|/\*.*?(?:\*/|\Z)|(?://|#)[^\n]*|[{}]', re.DOTALL)
_BETWEEN_LETTERS = re.compile(r"(?:,|\\[nlr]|\n)+")
_NOT_A_LETTER = re.compile(r".+[/|].+|\w-\w|\[.+\]|Σ")
_UNSEEN_SHAPES = ("none", "point", "plain", "plaintext")


def read_graphviz(source: Source) -> Diagram:
    """A double circle accepts, and an arrow from an unseen node marks the start."""
    require_within(len(source.text), MAX_GRAPHVIZ_BYTES, "this Graphviz file")
    drawing = _Drawing(parse_typeset(_parsed, source))
    targets = {target for _, target, _ in drawing.edges}
    starts, arcs = [], []
    for origin, target, label in drawing.edges:
        if _is_unseen(origin, drawing.nodes[origin]) and origin not in targets:
            starts.append(target)
        elif label:
            arcs += [Arc(origin, letter, target) for letter in _letters(label)]
        else:
            raise LengthgenError(
                f"the edge from `{shorten(origin)}` to `{shorten(target)}` has no label",
                "label it with a letter or `ε`; if it marks the start, give its tail `shape=point`",
            )
    if not starts:
        raise LengthgenError("no state is marked as the start", "add `i [shape=point]; i -> STATE`")
    accepting = [name for name, node in drawing.nodes.items() if _accepts(node)]
    if not accepting:
        raise LengthgenError("no state accepts", "give those that do `shape=doublecircle`")
    return Diagram(starts, accepting, arcs)


def _parsed(source: Source) -> Any:
    with warnings.catch_warnings(action="ignore"):  # pydot uses pyparsing's older names
        from pydot.dot_parser import GraphParser
    from pyparsing import ParseBaseException

    steps = ({"{": 1, "}": -1}.get(each, 0) for each in _BRACE_OR_TEXT.findall(source.text))
    if max(accumulate(steps), default=0) > MAX_NESTING:
        raise LengthgenError(f"braces may be nested up to {MAX_NESTING} deep")
    try:
        # `pydot.graph_from_dot_data` would print its errors, and ignore text after the graph.
        graphs = GraphParser.parser.parse_string(source.text, parse_all=True)
    except ParseBaseException as error:
        span = Span(source, error.loc, error.loc + 1)
        raise LengthgenError(
            "this is not Graphviz", 'statements look like `a -> b [label="x"];`', span
        ) from None
    except TypeError as error:  # an attribute is called like one of pydot's own arguments
        raise LengthgenError(f"this graph cannot be read: {error}") from None
    if len(graphs) > 1 or graphs[0].get_type() != "digraph":
        raise LengthgenError("the file must hold one `digraph`")
    return graphs[0]


class _Drawing:
    """A node takes the defaults that hold where it is first named, so the order matters."""

    def __init__(self, graph: Any) -> None:
        self.nodes: dict[str, _Attributes] = {}
        self.edges: list[tuple[str, str, str]] = []
        self._add(graph.obj_dict, {"node": {}, "edge": {}, "graph": {}})

    def _add(self, graph: Mapping[str, Any], outer: Mapping[str, _Attributes]) -> None:
        defaults = dict(outer)
        kinds = (graph[kind] for kind in ("nodes", "edges", "subgraphs"))
        statements = (each for kind in kinds for same in kind.values() for each in same)
        for each in sorted(statements, key=lambda statement: statement["sequence"]):
            own = {key.lower(): _text(value) for key, value in each["attributes"].items()}
            if each["type"] == "edge":
                origin, target = (self._node(end, defaults) for end in each["points"])
                self.edges.append((origin, target, (defaults["edge"] | own).get("label", "")))
            elif each["type"] != "node":
                self._add(each, defaults)
            elif each["name"] in defaults:
                defaults[each["name"]] = defaults[each["name"]] | own
            else:
                self.nodes[self._node(each["name"], defaults)].update(own)

    def _node(self, written: object, defaults: Mapping[str, _Attributes]) -> str:
        if not isinstance(written, str):
            raise LengthgenError("an edge ends at a group of nodes", "write an edge for each")
        without_port = re.match(r'"(?:\\.|[^"\\])*"|[^:]*', written)
        name = _text(without_port and without_port[0])
        self.nodes.setdefault(name, dict(defaults["node"]))
        return name


def _text(written: str | None) -> str:
    text = written or ""
    if text[:1] + text[-1:] in ('""', "<>"):
        text = text[1:-1]
    return text.replace('\\"', '"').strip()


def _is_unseen(name: str, node: _Attributes) -> bool:
    shape, style = node.get("shape", "").lower(), node.get("style", "").lower()
    return shape in _UNSEEN_SHAPES or "invis" in style or name.startswith("__start") or not name


def _accepts(node: _Attributes) -> bool:
    return node.get("shape", "").lower().startswith("double") or node.get("peripheries") == "2"


def _letters(label: str) -> Iterator[str | None]:
    pieces = [label] if label == "," else _BETWEEN_LETTERS.split(label)
    for piece in filter(None, map(str.strip, pieces)):
        if _NOT_A_LETTER.fullmatch(piece):
            raise LengthgenError(
                f"the label `{shorten(label)}` has an output, or stands for several letters",
                "list the letters that the edge reads, with commas between them",
            )
        yield letter_of(piece)
