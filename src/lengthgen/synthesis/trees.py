"""C-RASP expressions as values that can be hashed and compared, for searching among them."""

from collections.abc import Iterator
from functools import reduce
from typing import TypeAlias

from lengthgen.crasp import Program
from lengthgen.crasp import operators as op

Path: TypeAlias = tuple[int, ...]
"""The way from a tree's root to one of its parts."""

_OPPOSITES = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}


class Tree:
    """An expression without names. Its `size` is that which `check` gives it as a single rule."""

    __slots__ = ("_hash", "operands", "operator", "size")

    def __init__(self, operator: op.Operator, *operands: "Tree") -> None:
        self.operator = operator
        self.operands = operands
        self.size: int = op.size(operator, len(operands)) + sum(each.size for each in operands)
        self._hash = hash((type(operator).__name__, operator, operands))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tree) or self._hash != other._hash:
            return False
        return self.operator == other.operator and self.operands == other.operands

    @property
    def sort(self) -> op.Sort:
        return op.result_sort(self.operator)

    def parts(self, path: Path = ()) -> Iterator[tuple[Path, "Tree"]]:
        yield path, self
        for index, operand in enumerate(self.operands):
            yield from operand.parts((*path, index))

    def at(self, path: Path) -> "Tree":
        return reduce(lambda tree, index: tree.operands[index], path, self)


TRUE, FALSE = Tree(op.Truth(True)), Tree(op.Truth(False))
CONNECTIVES: tuple[op.And | op.Or, ...] = (op.And(), op.Or())


def count(formula: Tree) -> Tree:
    return Tree(op.Count(), formula)


def negation(formula: Tree) -> Tree:
    """The opposite formula, with the `!` worked in where that costs nothing."""
    match formula.operator:
        case op.Truth(value):
            return Tree(op.Truth(not value))
        case op.Not():
            return formula.operands[0]
        case op.Compare(relation):
            return Tree(op.Compare(_OPPOSITES[relation]), *formula.operands)
        case op.Periodic(2, remainder):
            return Tree(op.Periodic(2, 1 - remainder))
        case op.And() | op.Or():
            dual = op.Or() if formula.operator == op.And() else op.And()
            pushed = Tree(dual, *map(negation, formula.operands))
            if pushed.size <= formula.size + 1:
                return pushed
    return Tree(op.Not(), formula)


def joined(connective: op.And | op.Or, *formulas: Tree) -> Tree:
    """The conjunction or disjunction, without operands that make no difference."""
    neutral = TRUE if connective == op.And() else FALSE
    if negation(neutral) in formulas:
        return negation(neutral)
    kept = [each for each in dict.fromkeys(formulas) if each != neutral]
    return reduce(lambda left, right: Tree(connective, left, right), kept) if kept else neutral


def boolean_parts(formula: Tree, path: Path = ()) -> Iterator[tuple[Path, Tree]]:
    """The formula, and the parts that it reaches through `&`, `|` and `!` alone."""
    yield path, formula
    if isinstance(formula.operator, op.And | op.Or | op.Not):
        for index, operand in enumerate(formula.operands):
            yield from boolean_parts(operand, (*path, index))


def substituted(tree: Tree, path: Path, new: Tree) -> Tree:
    """The tree with one part replaced, and with what that makes constant folded away."""
    if not path:
        return new
    operands = list(tree.operands)
    operands[path[0]] = substituted(operands[path[0]], path[1:], new)
    match tree.operator:
        case op.And() | op.Or() as connective:
            return joined(connective, *operands)
        case op.Not():
            return negation(operands[0])
        case op.Count() if operands == [FALSE]:
            return Tree(op.Constant(0))
    return Tree(tree.operator, *operands)


def tree_of(program: Program) -> Tree:
    """The program's output, with every rule written out where it is used."""
    trees: dict[int, Tree] = {}
    for index in program.steps_needed(program.outputs):
        step = program.steps[index]
        trees[index] = Tree(step.operator, *(trees[each] for each in step.operands))
    return trees[program.step_of[program.outputs[0]]]
