"""Whether a traced program keeps the rules of RASP-L. Tracing has already enforced causality.

Each sequence gets a kind: the ordinary values that it may hold, and the sources of the unbounded
ones, which are the positions and each selector width.
"""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, product
from random import Random
from typing import Literal, NamedTuple, TypeAlias

from lengthgen.core.errors import LengthgenError
from lengthgen.raspl import graph as g
from lengthgen.raspl.conditions import Opaque, leaves
from lengthgen.raspl.graph import Graph, Node
from lengthgen.raspl.operators import WHERE
from lengthgen.raspl.probing import Behaviour, probe

INT8 = range(-128, 128)

_Source: TypeAlias = Node | Literal["positions"]
_SMALL_POSITIONS = frozenset(range(4))
_MAX_VALUES = 512
_MAX_CALLS = 70_000
_MAX_PROBES = 48
_MAX_STEP_SIZES = 2
"""As in `i + (x > 0)`, which is a choice between two steps."""


class Fault(NamedTuple):
    severity: Literal["error", "warning"]
    error: LengthgenError


class Examination(NamedTuple):
    faults: list[Fault]
    without_means: Graph | None
    """The program with `max` for each mean that might divide a position, if it has any."""


@dataclass(frozen=True)
class _Kind:
    values: frozenset[int]
    sources: frozenset[_Source] = frozenset()


def examine(graph: Graph, tokens: Collection[int], values: range | None = None) -> Examination:
    """Leaving a range that the user states is an error. Leaving int8, as the paper does, is not."""
    checker = _Checker(graph, tokens, values)
    if checker.kinds[graph.output].sources:
        checker.report(
            "warning",
            graph.output,
            f"the output can be {checker.describe([graph.output])}, which grows without bound, "
            "while a model can write only the tokens that it saw in training",
            "turn it into an ordinary value, for example by comparing it",
        )
    without_means = replace(graph, substitutes=checker.maxima) if checker.maxima else None
    return Examination(list(checker.faults.values()), without_means)


class _Checker:
    def __init__(self, graph: Graph, tokens: Collection[int], values: range | None) -> None:
        self.kinds: dict[Node, _Kind] = {}
        self.faults: dict[object, Fault] = {}
        self.maxima: dict[Node, Node] = {}
        self._tokens = frozenset(tokens)
        self._stated_range = values
        self._out_of_range: set[Node] = set()
        for node in graph.nodes:
            self._visit(node)

    def report(
        self, severity: Literal["error", "warning"], node: Node, message: str, remedy: str
    ) -> None:
        once_a_line = (node.place.code, node.place.line, remedy)
        if once_a_line not in self.faults:
            self.faults[once_a_line] = Fault(severity, node.place.error(message, remedy))

    def describe(self, nodes: Iterable[Node]) -> str:
        sources = {source for node in nodes for source in self.kinds[node].sources}
        names = {"a position" if each == "positions" else "a selector width" for each in sources}
        return " and ".join(sorted(names))

    def _visit(self, node: Node) -> None:
        operands = [self.kinds[operand] for operand in node.operands]
        match operation := node.operation:
            case g.Constant(value):
                kind = _Kind(frozenset([value]))
            case g.Positions():
                kind = _Kind(_SMALL_POSITIONS, frozenset(["positions"]))
            case g.Map() if operation is WHERE:
                _, then, otherwise = operands
                kind = _Kind(then.values | otherwise.values, then.sources | otherwise.sources)
            case g.Map(_, on_numbers):
                kind = self._apply(node, on_numbers, node.operands)
            case g.Attend():
                kind = self._attend(node, operation)
            case _:
                kind = _Kind(self._tokens)
        self.kinds[node] = _Kind(_thinned(kind.values), kind.sources)
        self._check_range(node)

    def _attend(self, node: Node, operation: g.Attend) -> _Kind:
        for leaf in leaves(operation.condition):
            if isinstance(leaf, Opaque):
                self._apply(node, leaf.function, leaf.keys + leaf.queries)
            elif leaf.key is not None and leaf.query is not None:
                self._check_comparison(node, [leaf.key, leaf.query])
        if operation.reduction == "width":
            return _Kind(_SMALL_POSITIONS, frozenset([node]))
        selected = self.kinds[operation.values]
        if operation.reduction == "mean" and selected.sources and not _selects_alike(operation):
            self.report(
                "warning",
                node,
                f"this takes the mean of {self.describe([operation.values])}. If it selects "
                "several, that is division, which RASP-L does not have",
                "use the reduction `max` or `min`",
            )
            self.maxima[node] = replace(node, operation=replace(operation, reduction="max"))
        values = set(selected.values)
        if operation.reduction == "mean" and values and max(values) - min(values) <= _MAX_VALUES:
            values.update(range(min(values), max(values)))
        return _Kind(frozenset({*values, operation.default}), selected.sources)

    def _apply(self, node: Node, function: Callable[..., int], operands: Sequence[Node]) -> _Kind:
        kinds = [self.kinds[operand] for operand in operands]
        values: set[int] = set()
        sources: set[_Source] = set()
        for arguments in _some_of([kind.values for kind in kinds], _MAX_CALLS):
            # Kinds forget which values go together, so some of these calls could never happen.
            with suppress(LengthgenError):
                values.add(int(function(*arguments)))

        unbounded = [index for index, kind in enumerate(kinds) if kind.sources]
        subsets = (s for size in range(len(unbounded)) for s in combinations(unbounded, size + 1))
        for large in subsets:
            others = [index for index in range(len(kinds)) if index not in large]
            involved = [operands[index] for index in large]
            steps = set()
            for arguments in _some_of([kinds[index].values for index in others], _MAX_PROBES):
                found = probe(function, len(kinds), dict(zip(others, arguments, strict=True)))
                if found.does_arithmetic or (found.raises and not others):
                    self._report_arithmetic(node, involved, found)
                    return _Kind(_SMALL_POSITIONS)  # one fault is enough; its results are moot
                if found.compared_at:
                    self._check_comparison(node, involved)
                values |= found.constants
                sources.update(*(kinds[index].sources for index in found.passes_on))
                steps.add(frozenset(found.compared_at.union(*found.passes_on.values())))
            if len(steps - {frozenset()}) > _MAX_STEP_SIZES and large == tuple(unbounded):
                self.report(
                    "warning",
                    node,
                    f"this moves {self.describe(involved)} by an amount that depends on the data, "
                    "which takes a separate attention pattern for each amount",
                    "RASP-L steps by constants only; index hints avoid such jumps",
                )
        return _Kind(frozenset(values), frozenset(sources))

    def _report_arithmetic(self, node: Node, involved: Sequence[Node], found: Behaviour) -> None:
        what = self.describe(involved)
        if not found.does_arithmetic:
            message = f"this fails once {what} is large, so it cannot hold at every length"
        else:
            message = (
                f"this does arithmetic on {what}. RASP-L may only compare them and step by "
                "constants: a model learns anything else as a table of the values that it met in "
                "training, and longer inputs bring new ones"
            )
        remedy = "compare with `==` or `<`, choose with `where`, or add index hints to the format"
        self.report("error", node, message, remedy)

    def _check_comparison(self, node: Node, compared: Sequence[Node]) -> None:
        sources = {self.kinds[each].sources for each in compared}
        if all(sources) and len(sources) > 1:
            what = self.describe(compared)
            what = what if " and " in what else "two different selector widths"
            self.report(
                "warning",
                node,
                f"this compares {what}. "
                "A model holds each on a scale of its own, and must learn how they line up from "
                "the lengths that it has seen",
                "strictly, RASP-L forbids this, though the paper's `binary_mode` does it too",
            )

    def _check_range(self, node: Node) -> None:
        kind, allowed = self.kinds[node], self._stated_range or INT8
        outside = [] if kind.sources else [value for value in kind.values if value not in allowed]
        if not outside:
            return
        self._out_of_range.add(node)
        if self._out_of_range.isdisjoint(node.operands):  # else it is the same fault, passed on
            subject = "the input" if isinstance(node.operation, g.Tokens) else "a value here"
            self.report(
                "error" if self._stated_range else "warning",
                node,
                f"{subject} can be {max(outside, key=abs)}, outside {allowed[0]}..{allowed[-1]}. A "
                "model learns each function of values as a table, which must be small enough "
                "for training to cover",
                "keep values small, or state a wider range with `--values`",
            )


def _selects_alike(operation: g.Attend) -> bool:
    """Whether all the positions that one query selects must hold the same value."""
    keys = (relation.key for relation in operation.split.equalities)
    return any(key is operation.values or (key and key.operation == g.Positions()) for key in keys)


def _thinned(values: frozenset[int]) -> frozenset[int]:
    if len(values) <= _MAX_VALUES:
        return values
    ordered = sorted(values)
    return frozenset([*ordered[:: -(-len(ordered) // _MAX_VALUES)], ordered[-1]])


def _some_of(sets: Sequence[frozenset[int]], most: int) -> Iterable[tuple[int, ...]]:
    """Every combination or, if there are too many, the extreme ones and a fixed sample."""
    ordered = [sorted(each) for each in sets]
    if math.prod(map(len, ordered)) <= most:
        return product(*ordered)
    rng = Random(0)
    sample = (tuple(rng.choice(each) for each in ordered) for _ in range(most))
    return [*product(*([each[0], each[-1]] for each in ordered)), *sample]
