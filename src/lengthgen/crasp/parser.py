"""From text to rules, by way of its parse tree."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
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
from lengthgen.crasp.grammar import parser
from lengthgen.crasp.printer import next_rule_name
from lengthgen.crasp.program import is_cr
from lengthgen.crasp.syntax import parse_tree, span_of

_MAX_DIGITS = 18
RELATION_SPELLINGS = {"==": "=", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!="}


@dataclass(frozen=True)
class _AlphabetLine:
    letters: Vocabulary
    span: Span


def parse_rules(source: Source) -> tuple[Vocabulary | None, list[Rule], list[LengthgenError]]:
    """The alphabet if one is declared, the rules as written, and `Program.regrouped`."""
    dialect.refuse_unsupported(source)
    tree = parse_tree(source, parser(loose_choice=False))
    reader = _TreeToRules(source, tree)
    lines = [reader.read(line) for line in _lines(tree, "alphabet", "rule", "next_rule")]
    alphabets = [line for line in lines if isinstance(line, _AlphabetLine)]
    rules = [line for line in lines if isinstance(line, Rule)]
    if len(alphabets) > 1:
        raise LengthgenError(
            "the alphabet is declared twice", "list all letters on one line", alphabets[1].span
        )
    regrouped = list(dialect.other_groupings(source, tree)) if is_cr(source) else []
    regrouped.sort(key=lambda warning: warning.span.start if warning.span else 0)
    loose_count = is_cr(source) and any(map(_connects_a_count, rules))
    if loose_count or any(map(_chooses, rules)):
        tree = parse_tree(source, parser(loose_choice=True, loose_count=loose_count))
        reader = _TreeToRules(source, tree)
        twins = _lines(tree, "rule", "next_rule")
        rules = [reader.reread(rule, twin) for rule, twin in zip(rules, twins, strict=True)]
    return (alphabets[0].letters if alphabets else None), rules, regrouped


def _lines(tree: Tree[Token], *kinds: str) -> list[Tree[Token]]:
    return [line for line in tree.children if isinstance(line, Tree) and line.data in kinds]


def _chooses(rule: Rule) -> bool:
    return any(isinstance(part.operator, op.Choose) for part in rule.body.walk())


def _connects_a_count(rule: Rule) -> bool:
    """As in `# "a" && x`, which makes sense only if `#` takes the whole formula."""
    connectives = (part for part in rule.body.walk() if isinstance(part.operator, op.And | op.Or))
    return any(isinstance(each.operator, op.Term) for part in connectives for each in part.operands)


@v_args(inline=True)
class _TreeToRules(Transformer_NonRecursive[Token, Rule | _AlphabetLine]):
    """One method for each rule of the grammar."""

    def __init__(self, source: Source, tree: Tree[Token]) -> None:
        super().__init__(visit_tokens=False)
        self._source = source
        self._imports = {str(line.children[0]) for line in _lines(tree, "imported")}
        for line in _lines(tree, "imported"):
            dialect.require_known(self._extent(*line.scan_values(bool)))
        # A `.cr` file may assign to a name again. All values but the last are numbered: `x@1`.
        assigned = _lines(tree, "rule") if is_cr(source) else []
        self._assignments = Counter(str(line.children[0]) for line in assigned)
        self._assigned: Counter[str] = Counter()

    def read(self, line: Tree[Token]) -> Rule | _AlphabetLine:
        """Lines must be read in order."""
        try:
            return self.transform(line)
        except VisitError as error:
            raise error.orig_exc from None
        finally:
            if line.data == "rule":
                self._assigned[str(line.children[0])] += 1

    def reread(self, rule: Rule, line: Tree[Token]) -> Rule:
        """The rule with this line as its second reading, if that is an expression at all."""
        with suppress(LengthgenError):
            if isinstance(twin := self.read(line), Rule):
                return replace(rule, loose_body=twin.body)
        return rule

    def _version(self, name: str, number: int) -> str:
        return f"{name}@{number}" if 0 < number < self._assignments[name] else name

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

    def alphabet(self, keyword: Token, *tokens: Token) -> _AlphabetLine:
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
            return _AlphabetLine(Vocabulary(map(self._token, tokens)), span)
        except LengthgenError as error:
            remedy = error.remedy or "mend the list of letters"
            raise LengthgenError(error.message, remedy, error.span or span) from None

    def rule(self, name: Token, body: Expression) -> Rule:
        return Rule(
            self._version(str(name), self._assigned[name] + 1), body, span=self._extent(name)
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
                op.Compare(RELATION_SPELLINGS.get(relation, str(relation))), chain, right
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
        if guard not in dialect.LOOK_BACKS.keys() & self._imports:
            raise LengthgenError(
                f"`{guard[:40]}` is not an imported look-back",
                f"`#import` one of {', '.join(dialect.LOOK_BACKS)}, or write `#<(1) a`",
                self._extent(guard),
            )
        return self._node(op.Window(dialect.LOOK_BACKS[guard], dialect.LOOK_BACKS[guard]), sign, of)

    def window(self, sign: Token, near: Token, far: Token | None, of: Expression) -> Expression:
        return self._node(op.Window(self._number(near), self._number(far or near)), sign, of)

    def name(self, token: Token) -> Expression:
        if token in dialect.POSITION_TESTS.keys() & self._imports and not self._assigned[token]:
            return self._node(dialect.POSITION_TESTS[token], token)
        return self._node(op.Name(self._version(str(token), self._assigned[token])), token)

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
