"""A RASP-L program as a graph of operations on integer sequences."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeAlias

from lengthgen.core.errors import LengthgenError
from lengthgen.core.user_code import Place
from lengthgen.core.vocabulary import Ints
from lengthgen.raspl.conditions import Condition, Split, split

VALUE_LIMIT = 2**31
"""Values stay below this in size, so that no product or sum of them overflows 64 bits."""

Reduction: TypeAlias = Literal["mean", "max", "min", "width"]


@dataclass(frozen=True)
class Tokens:
    """The program's input."""


@dataclass(frozen=True)
class Positions:
    pass


@dataclass(frozen=True)
class Constant:
    value: int


@dataclass(frozen=True, eq=False)
class Given:
    """An array, when a program runs directly instead of being traced."""

    values: Ints


@dataclass(frozen=True)
class Map:
    """A function of its operands at the same position."""

    name: str
    on_numbers: Callable[..., int]
    on_arrays: Callable[..., Any] | None = None


@dataclass(frozen=True)
class Attend:
    """Reduces the values at the earlier positions that meet a condition."""

    condition: "Condition[Node]"
    values: "Node"
    reduction: Reduction
    default: int

    @cached_property
    def split(self) -> "Split[Node]":
        return split(self.condition)


Operation: TypeAlias = Tokens | Positions | Constant | Given | Map | Attend


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    operation: Operation
    operands: tuple["Node", ...]
    place: Place
    serial: int
    """Nodes are numbered as they are made, so this orders each after its operands."""

    def too_large(self) -> LengthgenError:
        return self.place.error(
            "a value here reaches 2^31 in size", "RASP-L's values are small: keep them in a range"
        )


@dataclass(frozen=True)
class Graph:
    nodes: Sequence[Node]
    """Those on which the output depends, operands first. The output is the last."""
    substitutes: Mapping[Node, Node] = field(default_factory=dict)
    """Nodes that the batched engine computes in place of others, from the same operands."""

    @classmethod
    def of(cls, output: Node) -> "Graph":
        reached, pending = {output}, [output]
        while pending:
            fresh = set(pending.pop().operands) - reached
            reached |= fresh
            pending.extend(fresh)
        return cls(sorted(reached, key=lambda node: node.serial))

    @property
    def output(self) -> Node:
        return self.nodes[-1]

    def operations(self) -> Iterable[Node]:
        return (node for node in self.nodes if isinstance(node.operation, Map | Attend))

    def size(self) -> int:
        """The number of maps and attention steps."""
        return len(list(self.operations()))

    def lines(self) -> int:
        """The lines of the user's code that compute something."""
        return len({(node.place.code, node.place.line) for node in self.operations()})

    def depth(self) -> int:
        """The most attention steps on any path."""
        depths: dict[Node, int] = {}
        for node in self.nodes:
            below = max((depths[operand] for operand in node.operands), default=0)
            depths[node] = below + isinstance(node.operation, Attend)
        return depths[self.output]
