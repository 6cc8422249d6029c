"""Systems of polynomial equations and inequalities, read from text and multiplied out."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

from lark import Lark, Token, UnexpectedInput, v_args
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive

from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import normalize_text
from lengthgen.core.source import Source, Span
from lengthgen.crasp.operators import RELATION_SPELLINGS

Monomial: TypeAlias = tuple[str, ...]
"""Its unknowns in order, each as often as its exponent."""
Polynomial: TypeAlias = dict[Monomial, int]

MAX_CHARACTERS = 10_000
MAX_DEGREE = 64
MAX_TERMS = 200
MAX_DIGITS = 18

_GRAMMAR = r"""
start: _SEPARATOR* chain (_SEPARATOR+ chain)* _SEPARATOR*
chain: sum (RELATION sum)+
sum: [SIGN] product (SIGN product)*
product: (number | power) (_TIMES (number | power) | power)*
?number: INT -> constant | INT exponent -> constant_power
?power: atom | atom exponent -> raised
?atom: UNKNOWN -> unknown | "(" sum ")"
?exponent: ("^" | "**") INT | SUPERSCRIPT

_SEPARATOR.2: /[,;\n&∧]|\b(and|with|where)\b/i
UNKNOWN: /[A-Za-z][0-9]*/
INT: /[0-9]+/
SUPERSCRIPT: /[⁰¹²³⁴⁵⁶⁷⁸⁹]+/
RELATION: /<=|>=|==|!=|[<>=≤≥≠]/
SIGN: /[-+\u2212]/
_TIMES: /\*(?!\*)|[·\u00d7\u22c5]/
%ignore /[^\S\n]+/
"""
# These would otherwise be read as products of unknowns: `X or Y` as X * o * r * Y.
_WORDS = re.compile(
    r"(?<![a-z])(x?or|not|if|then|for|in|is|such|mod|div|abs|min|max|gcd|lcm|sqrt|exp|log|ln"
    r"|sin|cos|tan|pi)(?![a-z])",
    re.IGNORECASE,
)
_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


@dataclass(frozen=True)
class Constraint:
    """The polynomial stands in this relation to 0."""

    polynomial: Polynomial
    relation: str


def parse_system(text: str) -> tuple[tuple[str, ...], list[Constraint]]:
    """The unknowns in the order of their first use, and the constraints."""
    if not isinstance(text, str) or len(text) > MAX_CHARACTERS:
        raise LengthgenError(f"the equations must be a text of up to {MAX_CHARACTERS:,} characters")
    source = Source("<equations>", normalize_text(text))
    if word := _WORDS.search(source.text):
        raise LengthgenError(
            f"`{word[0]}` has no meaning in a system of polynomial equations",
            f"if it is a product of unknowns, write `{'*'.join(word[0])}`",
            Span(source, *word.span()),
        )
    try:
        tree = _parser().parse(source.text)
    except UnexpectedInput as error:
        has_ended = getattr(error, "token", Token("", "")).type == "$END"
        place = len(source.text) if has_ended else error.pos_in_stream or 0
        raise LengthgenError(
            "the equation ends too soon" if has_ended else "this does not fit in an equation",
            "write whole numbers, unknowns such as `X` or `y2`, `+ - * ^` and a relation, as in "
            "`X^2 = 2Y^2, X > 0`",
            Span(source, place, place + 1),
        ) from None
    expansion = _Expansion(source)
    try:
        constraints = expansion.transform(tree)
    except VisitError as error:
        raise error.orig_exc from None
    return tuple(sorted(expansion.first_use, key=expansion.first_use.__getitem__)), constraints


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def _checked(terms: Counter[Monomial]) -> Polynomial:
    polynomial = {monomial: weight for monomial, weight in terms.items() if weight}
    if (
        len(polynomial) > MAX_TERMS
        or any(len(monomial) > MAX_DEGREE for monomial in polynomial)
        or any(abs(weight) >= 10**MAX_DIGITS for weight in polynomial.values())
    ):
        raise LengthgenError(
            f"multiplied out, a polynomial may have {MAX_TERMS} terms, degree {MAX_DEGREE} and "
            f"coefficients of {MAX_DIGITS} digits",
            "give a part an unknown and an equation of its own",
        )
    return polynomial


def _sum(*parts: tuple[int, Polynomial]) -> Polynomial:
    terms: Counter[Monomial] = Counter()
    for sign, polynomial in parts:
        terms.update({monomial: sign * weight for monomial, weight in polynomial.items()})
    return _checked(terms)


@v_args(inline=True)
class _Expansion(Transformer_NonRecursive[Token, list[Constraint]]):
    """One method for each rule of the grammar."""

    def __init__(self, source: Source) -> None:
        super().__init__(visit_tokens=False)
        self._source = source
        self.first_use: dict[str, int] = {}

    def _number(self, digits: Token, what: str, most: int) -> int:
        if len(digits) > MAX_DIGITS or int(digits.translate(_DIGITS)) > most:
            span = Span(self._source, digits.start_pos or 0, digits.end_pos or 0)
            raise LengthgenError(f"{what} may be at most {most:,}", "use a smaller one", span)
        return int(digits.translate(_DIGITS))

    def start(self, *chains: list[Constraint]) -> list[Constraint]:
        return [constraint for chain in chains for constraint in chain]

    def chain(self, *parts: Any) -> list[Constraint]:
        return [
            Constraint(_sum((1, left), (-1, right)), RELATION_SPELLINGS.get(sign, str(sign)))
            for left, sign, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False)
        ]

    def sum(self, *parts: Any) -> Polynomial:
        signs = (1 if sign in (None, "+") else -1 for sign in parts[::2])
        return _sum(*zip(signs, parts[1::2], strict=True))

    def product(self, *factors: Polynomial) -> Polynomial:
        result: Polynomial = {(): 1}
        for factor in factors:
            terms: Counter[Monomial] = Counter()
            for first, weight in result.items():
                for second, other in factor.items():
                    terms[tuple(sorted(first + second))] += weight * other
            result = _checked(terms)
        return result

    def raised(self, base: Polynomial, exponent: Token) -> Polynomial:
        return self.product(*[base] * self._number(exponent, "an exponent", MAX_DEGREE))

    def constant(self, digits: Token) -> Polynomial:
        return {(): self._number(digits, "a number", 10**MAX_DIGITS - 1)}

    def constant_power(self, digits: Token, exponent: Token) -> Polynomial:
        return self.raised(self.constant(digits), exponent)

    def unknown(self, name: Token) -> Polynomial:
        self.first_use.setdefault(str(name), name.start_pos or 0)
        return {(str(name),): 1}
