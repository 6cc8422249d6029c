"""Programs as text that the parser reads back."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum, auto
from typing import assert_never

from lengthgen.crasp import operators as op
from lengthgen.crasp.expression import Expression, Rule

KEYWORDS = frozenset({"true", "false", "min", "max", "if", "else", "NEXT", "ALPHABET"})
_LINE_WIDTH = 88


class _Binding(IntEnum):
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARE = auto()
    CHOOSE = auto()
    SUM = auto()
    COUNT = auto()
    ATOM = auto()


def format_token(token: str) -> str:
    if re.fullmatch(r"[a-z][a-z0-9_]*", token) and token not in KEYWORDS:
        return token
    return json.dumps(token, ensure_ascii=False)


def next_rule_name(token: str) -> str:
    return f"NEXT {format_token(token)}"


def format_program(alphabet: Sequence[str] | None, rules: Collection[Rule]) -> str:
    lines = [] if alphabet is None else [" ".join(["ALPHABET:", *map(format_token, alphabet)])]
    for rule in rules:
        if rule.comment:
            lines.append(f"// {' '.join(rule.comment.split())}")
        line = f"{rule.name} = {format_expression(rule.body)}"
        if len(line) > _LINE_WIDTH and isinstance(rule.body.operator, op.Or):
            indent = " " * len(rule.name)
            cases = _join(f"\n{indent} | ", rule.body.operands, _Binding.AND)
            line = f"{rule.name} = {cases}"
        lines.append(line)
    return "\n".join(lines) + "\n"


def format_expression(expression: Expression, at_least: _Binding = _Binding.OR) -> str:
    text, binding = _text_and_binding(expression)
    return text if binding >= at_least else f"({text})"


def _join(separator: str, operands: Iterable[Expression], at_least: _Binding) -> str:
    return separator.join(format_expression(operand, at_least) for operand in operands)


def _text_and_binding(expression: Expression) -> tuple[str, _Binding]:
    operands = expression.operands
    match expression.operator:
        case op.Name(text):
            return text, _Binding.ATOM
        case op.Letter(token):
            return format_token(token), _Binding.ATOM
        case op.Truth(value):
            return str(value).lower(), _Binding.ATOM
        case op.Constant(number):
            return str(number), _Binding.ATOM
        case op.Periodic(modulus, remainder):
            return f"%{modulus}={remainder}", _Binding.COMPARE
        case op.Not():
            return "!" + format_expression(operands[0], _Binding.ATOM), _Binding.NOT
        case op.And():
            return _join(" & ", operands, _Binding.NOT), _Binding.AND
        case op.Or():
            return _join(" | ", operands, _Binding.AND), _Binding.OR
        case op.Compare(relation):
            return _join(f" {relation} ", operands, _Binding.SUM), _Binding.COMPARE
        case op.Count():
            return "#" + format_expression(operands[0], _Binding.ATOM), _Binding.COUNT
        case op.Window(near, far):
            places = f"{near}" if near == far else f"{near},{far}"
            return f"#<({places}) {format_expression(operands[0], _Binding.ATOM)}", _Binding.COUNT
        case op.Choose():
            branches = _join(" : ", operands[1:], _Binding.SUM)
            return f"{format_expression(operands[0], _Binding.ATOM)} ? {branches}", _Binding.CHOOSE
        case op.Sum(weights):
            return _format_sum(weights, operands), _Binding.SUM
        case op.Extreme(which):
            return f"{which}({_join(', ', operands, _Binding.OR)})", _Binding.ATOM
        case unknown:
            assert_never(unknown)


def _format_sum(weights: Sequence[int], operands: Sequence[Expression]) -> str:
    text = ""
    for weight, operand in zip(weights, operands, strict=True):
        if text:
            text += " - " if weight < 0 else " + "
        elif weight < 0:
            text = "-"
        factor = "" if abs(weight) == 1 else f"{abs(weight)} * "
        text += factor + format_expression(operand, _Binding.COUNT)
    return text
