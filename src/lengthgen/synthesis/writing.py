"""From a tree to a program, with a rule for each part that is cheaper to name than to repeat."""

from collections import Counter
from collections.abc import Collection
from itertools import combinations

from lengthgen.core.vocabulary import Vocabulary
from lengthgen.crasp import Builder, Expression, Program, all_of, any_of
from lengthgen.crasp import operators as op
from lengthgen.crasp.expression import weighted_sum
from lengthgen.synthesis.trees import Tree

_ALL_CHOICES_UP_TO = 8
"""With more repeated parts than this, those to name are picked greedily."""


def program_of(tree: Tree, alphabet: Vocabulary) -> Program:
    named = _best_to_name(tree, alphabet)
    builder = Builder(alphabet.tokens)
    names: dict[Tree, Expression] = {}

    def written(part: Tree) -> Expression:
        if part not in names:
            body = _expression(part.operator, [written(each) for each in part.operands])
            if part not in named:
                return body
            names[part] = builder.rule(_name(part, len(names) + 1), body)
        return names[part]

    builder.rule("Out", written(tree))
    return builder.build()


def expression_of(tree: Tree) -> Expression:
    return _expression(tree.operator, list(map(expression_of, tree.operands)))


def written_size(tree: Tree, alphabet: Vocabulary) -> int:
    """The size of `program_of`, without building it."""
    return _size(tree, _best_to_name(tree, alphabet))


def _name(part: Tree, number: int) -> str:
    match part.operator, *(each.operator for each in part.operands):
        case op.Count(), op.Letter(token) if token.isascii() and token.isalnum():
            return f"N_{token}"
    return f"Test{number}" if part.sort is op.Sort.TRUTH else f"Count{number}"


def _expression(operator: op.Operator, operands: list[Expression]) -> Expression:
    match operator:
        case op.And():
            return all_of(operands)
        case op.Or():
            return any_of(operands)
        case op.Sum(weights) if set(weights) <= {1, -1}:  # flattening would multiply the others out
            return weighted_sum(zip(weights, operands, strict=True))
    return Expression(operator, operands)


def _best_to_name(tree: Tree, alphabet: Vocabulary) -> Collection[Tree]:
    repeated = [
        part
        for part, uses in _uses(tree).items()
        # A rule that is only a number would be read as the letter of that name.
        if uses > 1 and part.size > 1 and not _spells_a_letter(part, alphabet)
    ]
    if len(repeated) <= _ALL_CHOICES_UP_TO:
        choices = (some for n in range(len(repeated) + 1) for some in combinations(repeated, n))
        return min(choices, key=lambda named: _size(tree, named))
    named: set[Tree] = set()
    uses = _uses(tree)
    for part in sorted(repeated, key=lambda part: -part.size):
        if uses[part] + part.size < uses[part] * part.size:
            named.add(part)
            uses -= Counter({each: n * (uses[part] - 1) for each, n in _uses(part).items()})
    return named


def _spells_a_letter(part: Tree, alphabet: Vocabulary) -> bool:
    return isinstance(part.operator, op.Constant) and str(part.operator.value) in alphabet


def _uses(tree: Tree) -> Counter[Tree]:
    return Counter(part for _, part in tree.parts())


def _size(tree: Tree, named: Collection[Tree]) -> int:
    def body(part: Tree) -> int:
        operands = sum(1 if each in named else body(each) for each in part.operands)
        return op.size(part.operator, len(part.operands)) + operands

    return sum(map(body, [tree, *named]))
