"""From the lines of a parse tree to rules."""

import json
import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Literal

from lark import Token, Tree, v_args
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive

from lengthgen.core.errors import LengthgenError
from lengthgen.core.source import Source, Span
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.crasp import dialect
from lengthgen.crasp import operators as op
from lengthgen.crasp.expression import Expression, Rule, product_of_counts
from lengthgen.crasp.printer import next_rule_name
from lengthgen.crasp.program import is_cr
from lengthgen.crasp.syntax import span_of

_MAX_DIGITS = 18


@dataclass(frozen=True)
class AlphabetLine:
    letters: Vocabulary
    span: Span


def lines_of(tree: Tree[Token], *kinds: str) -> list[Tree[Token]]:
    return [line for line in tree.children if isinstance(line, Tree) and line.data in kinds]


def start_of(line: Tree[Token]) -> int:
    """Where a line's first child stands: the name of a rule, or the token after `NEXT`."""
    first = line.children[0]
    assert isinstance(first, Token)
    return first.start_pos or 0


@v_args(inline=True)
class TreeToRules(Transformer_NonRecursive[Token, Rule | AlphabetLine]):
    """One method for each rule of the grammar."""

    def __init__(self, source: Source, tree: Tree[Token], *, escapes: bool = True) -> None:
        super().__init__(visit_tokens=False)
        self._source, self._escapes = source, escapes
        self.imports = {str(line.children[0]) for line in lines_of(tree, "imported")}
        for line in lines_of(tree, "imported"):
            dialect.require_known(self._extent(*line.scan_values(bool)))
        # A `.cr` file may assign to a name again. All values but the last are numbered: `x@1`.
        self._assigned_at: defaultdict[str, list[int]] = defaultdict(list)
        if is_cr(source):
            for line in lines_of(tree, "rule"):
                self._assigned_at[str(line.children[0])].append(start_of(line))
        self._line_start = 0

    def read(self, line: Tree[Token]) -> Rule | AlphabetLine:
        self._line_start = start_of(line)
        try:
            return self.transform(line)
        except VisitError as error:
            raise error.orig_exc from None

    def read_rule(self, line: Tree[Token]) -> Rule:
        rule = self.read(line)
        assert isinstance(rule, Rule)
        return rule

    def _assignments_so_far(self, name: str) -> int:
        return bisect_left(self._assigned_at[name], self._line_start)

    def _version(self, name: str, number: int) -> str:
        return f"{name}@{number}" if 0 < number < len(self._assigned_at[name]) else name

    def _extent(self, *parts: Token | Expression) -> Span:
        first, last = (
            span_of(self._source, part) if isinstance(part, Token) else part.span
            for part in (parts[0], parts[-1])
        )
        assert first is not None
        assert last is not None
        return first.through(last)

    def _node(self, operator: op.Operator | op.Name, *parts: Token | Expression) -> Expression:
        operands = [part for part in parts if isinstance(part, Expression)]
        return Expression(operator, operands, self._extent(*parts))

    def _token(self, token: Token) -> str:
        if token.type != "STRING":
            return str(token)
        if not self._escapes and '"' not in token[1:-1]:
            return token[1:-1]
        try:
            return str(json.loads(f'"{token[1:-1]}"'))
        except json.JSONDecodeError:
            raise LengthgenError(
                "this quoted token cannot be read",
                r"inside quotes, write `\\` for a backslash and `\"` for a quote",
                self._extent(token),
            ) from None

    def _number(self, digits: Token) -> int:
        if len(digits) > _MAX_DIGITS:
            raise LengthgenError(
                f"this number has more than {_MAX_DIGITS} digits",
                "counts are 64-bit integers: use a smaller number",
                self._extent(digits),
            )
        return int(digits)

    def alphabet(self, keyword: Token, *tokens: Token) -> AlphabetLine:
        for token in tokens:
            if token.type == "BARE_TOKEN" and re.search("[,;]", token) and len(token) > 1:
                sign = "comma" if "," in token else "semicolon"
                raise LengthgenError(
                    f"letters are separated by spaces, not {sign}s",
                    f"remove the {sign}, or quote the token if the {sign} is part of it",
                    self._extent(token),
                )
        span = self._extent(keyword, *tokens)
        try:
            return AlphabetLine(Vocabulary(map(self._token, tokens)), span)
        except LengthgenError as error:
            remedy = error.remedy or "mend the list of letters"
            raise LengthgenError(error.message, remedy, error.span or span) from None

    def rule(self, name: Token, body: Expression) -> Rule:
        return Rule(
            self._version(str(name), self._assignments_so_far(name) + 1),
            body,
            span=self._extent(name),
        )

    def next_rule(self, token: Token, body: Expression) -> Rule:
        predicted = self._token(token)
        return Rule(next_rule_name(predicted), body, predicts=predicted, span=self._extent(token))

    def disjunction(self, *operands: Expression) -> Expression:
        return self._node(op.Or(), *operands)

    def conjunction(self, *operands: Expression) -> Expression:
        return self._node(op.And(), *operands)

    def negate(self, sign: Token, operand: Expression) -> Expression:
        return self._node(op.Not(), sign, operand)

    def comparison(self, *parts: Any) -> Expression:
        # A chain such as `1 < x < 3` nests to the left, where the type checker explains it.
        chain: Expression = parts[0]
        for relation, right in zip(parts[1::2], parts[2::2], strict=True):
            chain = self._node(
                op.Compare(op.RELATION_SPELLINGS.get(relation, str(relation))), chain, right
            )
        return chain

    def choose(self, condition: Expression, then: Expression, otherwise: Expression) -> Expression:
        return self._node(op.Choose(), condition, then, otherwise)

    def choose_if(self, then: Expression, test: Expression, otherwise: Expression) -> Expression:
        return Expression(op.Choose(), [test, then, otherwise], self._extent(then, otherwise))

    def sum(self, *parts: Any) -> Expression:
        signs = [1, *(1 if sign == "+" else -1 for sign in parts[1::2])]
        weights, operands = [], []
        for sign, term in zip(signs, parts[::2], strict=True):
            weight, operand = _as_multiple(term)
            weights.append(sign * weight)
            operands.append(operand)
        return Expression(op.Sum(tuple(weights)), operands, self._extent(*parts))

    def product(self, *factors: Expression) -> Expression:
        weight, counts = 1, []
        for factor in factors:
            if isinstance(factor.operator, op.Constant):
                weight *= factor.operator.value
            else:
                counts.append(factor)
        span = self._extent(*factors)
        if len(counts) > 1:
            raise product_of_counts(span)
        return Expression(op.Sum((weight,)) if counts else op.Constant(weight), counts, span)

    def minus(self, sign: Token, operand: Expression) -> Expression:
        if isinstance(operand.operator, op.Constant):
            return Expression(op.Constant(-operand.operator.value), (), self._extent(sign, operand))
        return self._node(op.Sum((-1,)), sign, operand)

    def count(self, sign: Token, operand: Expression) -> Expression:
        return self._node(op.Count(), sign, operand)

    def guarded(self, sign: Token, guard: Token, of: Expression) -> Expression:
        if guard not in dialect.LOOK_BACKS.keys() & self.imports:
            raise LengthgenError(
                f"`{guard[:40]}` is not an imported look-back",
                f"`#import` one of {', '.join(dialect.LOOK_BACKS)}, or write `#<(1) a`",
                self._extent(guard),
            )
        return self._node(op.Window(dialect.LOOK_BACKS[guard], dialect.LOOK_BACKS[guard]), sign, of)

    def window(self, sign: Token, near: Token, far: Token | None, of: Expression) -> Expression:
        return self._node(op.Window(self._number(near), self._number(far or near)), sign, of)

    def name(self, token: Token) -> Expression:
        assigned = self._assignments_so_far(token)
        if token in dialect.POSITION_TESTS.keys() & self.imports and not assigned:
            return self._node(dialect.POSITION_TESTS[token], token)
        return self._node(op.Name(self._version(str(token), assigned)), token)

    def letter(self, token: Token) -> Expression:
        return self._node(op.Letter(self._token(token)), token)

    def constant(self, digits: Token) -> Expression:
        return self._node(op.Constant(self._number(digits)), digits)

    def truth(self, token: Token) -> Expression:
        return self._node(op.Truth(token in ("true", "\N{DOWN TACK}")), token)

    def periodic(self, sign: Token, modulus: Token, remainder: Token) -> Expression:
        test = op.Periodic(self._number(modulus), self._number(remainder))
        return self._node(test, sign, remainder)

    def extreme(self, keyword: Token, *parts: Token | Expression) -> Expression:
        which: Literal["min", "max"] = "min" if keyword == "min" else "max"
        return self._node(op.Extreme(which), keyword, *parts)

    def group(self, opening: Token, inner: Expression, closing: Token) -> Expression:
        return Expression(inner.operator, inner.operands, self._extent(opening, closing))


def _as_multiple(term: Expression) -> tuple[int, Expression]:
    if isinstance(term.operator, op.Sum) and len(term.operands) == 1:
        return term.operator.weights[0], term.operands[0]
    return 1, term
