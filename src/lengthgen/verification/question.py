"""A comparison of two sides, as the question whether one formula holds after some word."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Literal, TypeAlias, TypeVar

from lengthgen.automata.dfa import Dfa
from lengthgen.core.errors import LengthgenError
from lengthgen.crasp import Program
from lengthgen.verification import nodes as n
from lengthgen.verification.normal_form import FALSE, Graph, is_positive

Side: TypeAlias = Program | Dfa
Relation: TypeAlias = Literal["equal", "subset"]
Cell: TypeAlias = tuple[int, int]
"""The number of a letter, and a remainder of its position."""

MAX_DIGITS = 100
"""Of a number that rules build from others. Python refuses to print those of thousands."""

_Kind = TypeVar("_Kind")
_KINDS = {"language": "a language", "next-token": "`NEXT` rules", "count": "a count"}


def kind_of(side: Side) -> str:
    return side.kind if isinstance(side, Program) else "language"


def require_same_kind(left: Side, right: Side) -> None:
    if kind_of(left) != kind_of(right):
        raise LengthgenError(
            f"one side has {_KINDS[kind_of(left)]} and the other {_KINDS[kind_of(right)]}",
            "both must give a truth value, both a count, or both have `NEXT` rules",
        )


class Circuit:
    """The nodes on which some roots depend."""

    def __init__(self, graph: Graph, roots: Iterable[int]) -> None:
        self.nodes = graph.nodes
        self.order = self.below(roots)

    def below(self, roots: Iterable[int]) -> list[int]:
        """The roots and all that they depend on, operands first."""
        needed = set(roots)
        for index in range(max(needed, default=-1), -1, -1):
            if index in needed:
                needed.update(n.operands_of(self.nodes[index]))
        return sorted(needed)

    def all(self, kind: type[_Kind], among: Iterable[int] | None = None) -> dict[int, _Kind]:
        indices = self.order if among is None else among
        return {index: node for index in indices if isinstance(node := self.nodes[index], kind)}

    @cached_property
    def tallies(self) -> list[n.Count | n.Window]:
        return [*self.all(n.Count).values(), *self.all(n.Window).values()]

    @cached_property
    def inner(self) -> list[int]:
        """The nodes under a `#`, whose values matter at every position and not just the last."""
        return self.below(tally.operand for tally in self.tallies)

    @cached_property
    def look_backs(self) -> dict[int, int]:
        """For each formula in a window, how many of its past values must be remembered."""
        farthest: dict[int, int] = {}
        for window in self.all(n.Window).values():
            farthest[window.operand] = max(window.far, farthest.get(window.operand, 0))
        return farthest

    @cached_property
    def moduli(self) -> list[int]:
        return sorted({test.modulus for test in self.all(n.Periodic).values()})

    def period(self, among: Iterable[int] | None = None) -> int:
        return math.lcm(*(test.modulus for test in self.all(n.Periodic, among).values()))

    def is_positive(self, among: Iterable[int] | None = None) -> bool:
        return all(is_positive(atom.terms, self.nodes) for atom in self.all(n.Atom, among).values())

    def saturation(self, atom: n.Atom) -> int | None:
        """The weighted sum of its counts from which it holds for good, if there is one."""
        enough = atom.threshold
        for index, weight in atom.terms:
            node = self.nodes[index]
            if isinstance(node, n.Window):
                enough -= min(weight, 0) * (node.far - node.near + 1)
            elif isinstance(node, n.Choice) or weight < 0:
                return None
        return enough

    def cells_of(self, letters: Sequence[str], period: int) -> dict[int, set[Cell]]:
        """For each inner formula that depends only on the cell, those in which it holds."""
        cells = set(product(range(len(letters)), range(period)))
        where: dict[int, set[Cell]] = {}
        for index in self.inner:
            match self.nodes[index]:
                case n.Letter(token):
                    where[index] = {cell for cell in cells if letters[cell[0]] == token}
                case n.Periodic(modulus, remainder) if period % modulus == 0:
                    where[index] = {cell for cell in cells if cell[1] % modulus == remainder}
                case n.Not(operand) if operand in where:
                    where[index] = cells - where[operand]
                case n.And(operands) if all(each in where for each in operands):
                    where[index] = cells.intersection(*(where[each] for each in operands))
        return where

    @property
    def counts_only(self) -> bool:
        """Without periods, windows and automata: the C-RASP that the published bounds cover."""
        return not (self.all(n.Periodic) or self.look_backs or self.all(n.Accepts))


class Question(Circuit):
    """`goal` holds after exactly the words that show the relation to fail."""

    def __init__(self, left: Side, right: Side, relation: Relation, letters: Sequence[str]) -> None:
        graph = Graph(letters)
        self.goal = _goal(graph, left, right, relation)
        super().__init__(graph, [self.goal])
        if any(abs(number) >= 10**MAX_DIGITS for node in self.nodes for number in _numbers(node)):
            raise LengthgenError(
                f"multiplied out, the rules have a number of more than {MAX_DIGITS} digits",
                "use smaller constants",
            )
        self.letters = self._representatives(letters)
        """One letter for each class of those that both sides treat alike."""
        self.number_of = {letter: number for number, letter in enumerate(self.letters)}

    def _representatives(self, letters: Sequence[str]) -> list[str]:
        tested = {test.token for test in self.all(n.Letter).values()}
        dfas = [node.dfa for node in self.all(n.Accepts).values()]
        classes: dict[object, str] = {}
        for letter in letters:
            columns = (dfa.transitions[:, dfa.alphabet[letter]].tobytes() for dfa in dfas)
            classes.setdefault((letter in tested and letter, *columns), letter)
        return list(classes.values())

    def table(self, dfa: Dfa) -> list[list[int]]:
        """The automaton's transitions on the letters of this question."""
        columns = [dfa.alphabet[letter] for letter in self.letters]
        return [[row[column] for column in columns] for row in dfa.table]


def _numbers(node: n.Node) -> Iterator[int]:
    sums = [n.Linear(node.terms, node.threshold)] if isinstance(node, n.Atom) else []
    for each in [node.then, node.otherwise] if isinstance(node, n.Choice) else sums:
        yield each.constant
        yield from (weight for _, weight in each.terms)


def _goal(graph: Graph, left: Side, right: Side, relation: Relation) -> int:
    require_same_kind(left, right)
    if isinstance(left, Program) and isinstance(right, Program) and left.kind == "count":
        if relation == "subset":
            raise LengthgenError("a count is no set of words, so it has no subsets")
        return graph.comparison(graph.outputs_of(left)[0], "!=", graph.outputs_of(right)[0])
    first, second = formulas_of(graph, left), formulas_of(graph, right)
    pairs = [(first.get(key, FALSE), second.get(key, FALSE)) for key in first | second]
    if relation == "equal":
        pairs += [pair[::-1] for pair in pairs]
    return graph.any_of(graph.without(*pair) for pair in pairs)


def formulas_of(graph: Graph, side: Side) -> dict[str | None, int]:
    """The formula of each `NEXT` token, or of `None` for a language."""
    if isinstance(side, Dfa):
        return {None: graph.add(n.Accepts(side))}
    return dict(zip(side.predicted or [None], graph.outputs_of(side), strict=True))
