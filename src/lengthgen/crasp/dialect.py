"""What the `.cr` files of `coli-saar/c-rasp` have beyond `.crasp` syntax."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from lark import Token, Tree

from lengthgen.core.errors import LengthgenError
from lengthgen.core.source import Source, Span
from lengthgen.crasp import operators as op
from lengthgen.crasp.expression import Expression
from lengthgen.crasp.program import is_cr
from lengthgen.crasp.syntax import right_edge, span_of

# There an import names a Python function. These are the meanings of those that come with it.
POSITION_TESTS = {"pos_even": op.Periodic(2, 0)}
LOOK_BACKS = {"pred": 1, "pred4": 4, **{f"arity{back}": back for back in range(4)}}

_STRING_OR_COMMENT = re.compile(r'"[^"\n]*"|//.*|/\*[\s\S]*?(?:\*/|\Z)')
_OWN_SYNTAX = "write a periodic test as `%2=0`, and a look-back as `#<(1) a`"


def refuse_unsupported(source: Source) -> None:
    code = _STRING_OR_COMMENT.sub(lambda text: " " * len(text[0]), source.text)
    if found := re.search(r"^[^\S\n]*(#cstar)\b|\b(match)[^\S\n]*\(\s*\[", code, re.MULTILINE):
        group = found.lastindex or 0
        raise LengthgenError(
            f"`{found[group]}` is not supported: it belongs to C*-RASP, whose alphabet is infinite",
            "for a fixed set of objects, test each as a letter",
            Span(source, *found.span(group)),
        )
    found = re.search(r"^[^\S\n]*(#import)\b", code, re.MULTILINE)
    if found and not is_cr(source) and re.search(r"(?im)^[^\S\n]*ALPHABET\s*:", code):
        raise LengthgenError(
            "`#import` is not supported outside `.cr` files",
            _OWN_SYNTAX,
            Span(source, *found.span(1)),
        )


def require_known(name: Span) -> None:
    if name.text not in POSITION_TESTS | LOOK_BACKS:
        known = ", ".join(POSITION_TESTS | LOOK_BACKS)
        raise LengthgenError(
            f"`#import {name.text[:40]}` is not supported: imported code is never run",
            f"the known imports are {known}; for another, {_OWN_SYNTAX}",
            name,
        )


def require_one_grouping(source: Source, line: Tree[Token]) -> None:
    """A rule beyond the dialect's grammar is read as in `.crasp`, unless that is a guess."""
    for node in line.iter_subtrees():
        for part, example in _regrouped(node):
            token = next(part.scan_values(lambda value: isinstance(value, Token)))
            raise LengthgenError(
                "this rule is not in the grammar of `.cr` files, and could be grouped in two ways",
                f"add brackets: in `.cr` files, {example}",
                span_of(source, token),
            )


def coerced(expression: Expression, sorts: Mapping[str, op.Sort]) -> Expression:
    """The interpreter checks no sorts: a truth value is 0 or 1, and a count holds unless 0."""
    if isinstance(expression.operator, op.Name):
        return expression
    operands = []
    for index, operand in enumerate(expression.operands):
        found, needed = sort_of(operand, sorts), op.operand_sort(expression.operator, index)
        operand = coerced(operand, sorts)
        if found is op.Sort.TRUTH and needed is op.Sort.COUNT:
            operand = Expression(op.Choose(), [operand, 1, 0], operand.span)
        elif found is op.Sort.COUNT and needed is op.Sort.TRUTH:
            operand = Expression(op.Compare("!="), [operand, 0], operand.span)
        operands.append(operand)
    return Expression(expression.operator, operands, expression.span)


def sort_of(expression: Expression, sorts: Mapping[str, op.Sort]) -> op.Sort | None:
    """None where no conversion is safe, which leaves the matter to the type checker."""
    if isinstance(expression.operator, op.Name):
        return sorts.get(expression.operator.text)
    if isinstance(expression.operator, op.And | op.Or):
        # There `n || m` is one of the two counts, as in Python.
        only_truths = all(sort_of(each, sorts) is op.Sort.TRUTH for each in expression.operands)
        return op.Sort.TRUTH if only_truths else None
    return op.result_sort(expression.operator)


def _regrouped(node: Tree[Token]) -> Iterator[tuple[Tree[Token], str]]:
    parts = [child for child in node.children if isinstance(child, Tree)]
    if node.data in ("conjunction", "disjunction"):
        for part in parts[:-1]:
            for edge in right_edge(part):
                if edge.data == "negate":
                    yield edge, "`!x && y` is `!(x && y)`"
                    break
                if edge.data in ("count", "guarded") and edge is not part:
                    yield edge, "`n < #x && y` is `n < #(x && y)` if `y` can be counted"
                    break
    if node.data == "sum":
        for (sign, part), (following, _) in pairwise(
            zip(node.children[1::2], parts[1:], strict=True)
        ):
            if sign != "+" and following == "+":
                yield part, "`x - y + z` is `x - (y + z)`"
        for part in parts[:-1]:
            if part.data == "product":
                yield part, "`2 * x + y` is `2 * (x + y)`"
    if node.data == "choose_if" and parts[-1].data == "choose_if":
        yield parts[-1], "a chain of `if` and `else` groups to the left"
