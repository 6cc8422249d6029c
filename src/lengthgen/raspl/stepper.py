"""Runs a graph one token at a time. Each attention step keeps summaries, never the prefix."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from lengthgen.raspl import graph as g
from lengthgen.raspl.conditions import Relation, holds, keys_of
from lengthgen.raspl.graph import VALUE_LIMIT, Graph, Node

_Values: TypeAlias = Mapping[Node, int]
_Step: TypeAlias = Callable[[], int]


class _Reducer(NamedTuple):
    """How one value becomes a summary, two summaries merge, and a summary becomes the result."""

    start: Callable[[int], Any]
    merge: Callable[[Any, Any], Any]
    finish: Callable[[Any], int]


_REDUCERS = {
    "max": _Reducer(int, max, int),
    "min": _Reducer(int, min, int),
    "width": _Reducer(lambda value: 1, operator.add, int),
    "mean": _Reducer(
        lambda value: (value, 1),
        lambda a, b: (a[0] + b[0], a[1] + b[1]),
        lambda summary: abs(summary[0]) // summary[1] * (1 if summary[0] > 0 else -1),
    ),
}


class Stepper:
    """`feed` takes the next token, and returns the program's output at its position."""

    def __init__(self, graph: Graph) -> None:
        self._output = graph.output
        self._values: dict[Node, int] = {}
        self._inputs = [node for node in graph.nodes if isinstance(node.operation, g.Tokens)]
        self._steps: list[tuple[Node, _Step]] = []
        for node in graph.nodes:
            match node.operation:
                case g.Constant(value):
                    self._values[node] = value
                case g.Positions():
                    self._steps.append((node, count().__next__))
                case g.Map(_, on_numbers):
                    self._steps.append((node, _mapping(node, on_numbers, self._values)))
                case g.Attend() as operation:
                    kind = _AnyCondition if operation.split.general else _SplitCondition
                    self._steps.append((node, kind(operation, self._values).step))

    def feed(self, token: int) -> int:
        values = self._values
        for node in self._inputs:
            values[node] = token
        for node, step in self._steps:
            values[node] = step()
        return values[self._output]


def continuation(graph: Graph, prompt: Iterable[int]) -> Iterator[int]:
    """The tokens that the program generates after a prompt that is not empty, without end."""
    stepper = Stepper(graph)
    *_, following = map(stepper.feed, prompt)
    while True:
        yield following
        following = stepper.feed(following)


def _mapping(node: Node, function: Callable[..., int], values: _Values) -> _Step:
    operands, value_of = node.operands, values.__getitem__

    def step() -> int:
        result = int(function(*map(value_of, operands)))
        if not -VALUE_LIMIT < result < VALUE_LIMIT:
            raise node.too_large()
        return result

    return step


class _Attention:
    def __init__(self, operation: g.Attend, values: _Values) -> None:
        self.operation = operation
        self.value_of = values.__getitem__
        self.reducer = _REDUCERS[operation.reduction]
        self.summaries: dict[Any, Any] = {}

    def own_summary(self) -> Any:
        return self.reducer.start(self.value_of(self.operation.values))

    def remember(self, key: object) -> None:
        summary = self.own_summary()
        known = self.summaries.get(key)
        self.summaries[key] = summary if known is None else self.reducer.merge(known, summary)

    def result(self, found: list[Any]) -> int:
        if not found:
            return self.operation.default
        return self.reducer.finish(reduce(self.reducer.merge, found))


class _AnyCondition(_Attention):
    """A summary for each distinct key, and the condition tried on each of them."""

    def __init__(self, operation: g.Attend, values: _Values) -> None:
        super().__init__(operation, values)
        self._keys = keys_of(operation.condition)

    def step(self) -> int:
        self.remember(tuple(map(self.value_of, self._keys)))
        return self.result(list(self._selected()))

    def _selected(self) -> Iterator[Any]:
        for key, summary in self.summaries.items():
            as_key = dict(zip(self._keys, key, strict=True)).__getitem__
            if holds(self.operation.condition, as_key, self.value_of):
                yield summary


class _SplitCondition(_Attention):
    """A summary for each group of equal keys or, under an order, a tree of them."""

    def step(self) -> int:
        split, value_of = self.operation.split, self.value_of
        order = split.order
        key_group: tuple[int, ...] = ()
        query_group: tuple[int, ...] = ()
        for relation in split.equalities:
            key, bound = self._sides(relation)
            key_group, query_group = (*key_group, key), (*query_group, bound)
        key, bound = self._sides(order) if order else (0, 0)

        if not split.on_keys.parts or holds(split.on_keys, value_of, value_of):
            if order is None:
                self.remember(key_group)
            else:
                if key_group not in self.summaries:
                    self.summaries[key_group] = _Tree(self.reducer.merge)
                self.summaries[key_group].add(key, self.own_summary())
        if split.on_queries.parts and not holds(split.on_queries, value_of, value_of):
            return self.operation.default
        found = self.summaries.get(query_group)
        if found is None:
            return self.operation.default
        return self.result(found.compared(order.comparison, bound) if order else [found])

    def _sides(self, relation: Relation[Node]) -> tuple[int, int]:
        assert relation.key is not None
        assert relation.query is not None
        return self.value_of(relation.key), self.value_of(relation.query) + relation.offset


class _Tree:
    """Level n has a summary for each block of 2^n keys. The top level has blocks -1 and 0 only."""

    def __init__(self, merge: Callable[[Any, Any], Any]) -> None:
        self._merge = merge
        self._levels: list[dict[int, Any]] = [{}]

    def add(self, key: int, summary: Any) -> None:
        while len(self._levels) <= key.bit_length():
            self._levels.append(dict(self._levels[-1]))
        for level in self._levels:
            known = level.get(key)
            level[key] = summary if known is None else self._merge(known, summary)
            key >>= 1

    def compared(self, comparison: str, bound: int) -> list[Any]:
        """Summaries that together cover the keys that compare so with the bound."""
        if comparison == "!=":
            return self.compared("<", bound) + self.compared(">", bound)
        side = -1 if comparison[0] == "<" else 1
        if "=" in comparison:
            bound -= side
        found = []
        parity = int(side < 0)
        for level in self._levels[:-1]:
            if bound & 1 == parity and bound + side in level:
                found.append(level[bound + side])
            bound >>= 1
        top = self._levels[-1].items()
        return found + [summary for block, summary in top if (block - bound) * side > 0]
