"""Expressions as they were written, in a file or with Python's operators."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from operator import index
from typing import Literal, NoReturn

from lengthgen.core.errors import LengthgenError
from lengthgen.core.source import Span
from lengthgen.crasp import operators as op

MAX_NESTING = 100
MAX_NODES = 1_000_000


class Expression:
    """A formula or a count. Combine them with `& | ~`, `+ - *` and the six comparisons."""

    __slots__ = ("nesting", "nodes", "operands", "operator", "span")

    def __init__(
        self,
        operator: op.Operator | op.Name,
        operands: Iterable["Expression | int"] = (),
        span: Span | None = None,
    ) -> None:
        self.operator = operator
        self.operands: tuple[Expression, ...] = tuple(map(as_expression, operands))
        self.span = span
        self.nesting: int = 1 + max((each.nesting for each in self.operands), default=0)
        self.nodes: int = 1 + sum(each.nodes for each in self.operands)
        if self.nesting > MAX_NESTING:
            raise too_deeply_nested(span)
        if self.nodes > MAX_NODES:
            raise LengthgenError(
                f"this expression has more than {MAX_NODES:,} parts",
                "give the parts that repeat a rule of their own",
                span,
            )

    def walk(self) -> Iterator["Expression"]:
        pending = [self]
        while pending:
            expression = pending.pop()
            yield expression
            pending.extend(reversed(expression.operands))

    def __invert__(self) -> "Expression":
        return Expression(op.Not(), [self])

    def __and__(self, other: "Expression | bool") -> "Expression":
        return all_of([self, other])

    def __or__(self, other: "Expression | bool") -> "Expression":
        return any_of([self, other])

    def __rand__(self, other: bool) -> "Expression":
        return all_of([other, self])

    def __ror__(self, other: bool) -> "Expression":
        return any_of([other, self])

    def __add__(self, other: "Expression | int") -> "Expression":
        return weighted_sum([(1, self), (1, other)])

    def __radd__(self, other: int) -> "Expression":
        return weighted_sum([(1, other), (1, self)])

    def __sub__(self, other: "Expression | int") -> "Expression":
        return weighted_sum([(1, self), (-1, other)])

    def __rsub__(self, other: int) -> "Expression":
        return weighted_sum([(1, other), (-1, self)])

    def __neg__(self) -> "Expression":
        return weighted_sum([(-1, self)])

    def __mul__(self, factor: int) -> "Expression":
        if isinstance(factor, Expression):
            raise product_of_counts(None)
        return weighted_sum([(_whole_number(factor), self)])

    __rmul__ = __mul__

    def __lt__(self, other: "Expression | int") -> "Expression":
        return Expression(op.Compare("<"), [self, other])

    def __le__(self, other: "Expression | int") -> "Expression":
        return Expression(op.Compare("<="), [self, other])

    def __gt__(self, other: "Expression | int") -> "Expression":
        return Expression(op.Compare(">"), [self, other])

    def __ge__(self, other: "Expression | int") -> "Expression":
        return Expression(op.Compare(">="), [self, other])

    def __eq__(self, other: "Expression | int") -> "Expression":  # type: ignore[override]
        return Expression(op.Compare("="), [self, other])

    def __ne__(self, other: "Expression | int") -> "Expression":  # type: ignore[override]
        return Expression(op.Compare("!="), [self, other])

    def __bool__(self) -> NoReturn:
        raise LengthgenError(
            "a C-RASP expression has a value at every position, so Python cannot branch on it",
            "write `& | ~` for `and or not`, `where` for `if`, and bracket each comparison: "
            "`(x > 0) & (x < 3)`",
        )


@dataclass(frozen=True, eq=False)
class Rule:
    """One line of a program."""

    name: str
    body: Expression
    predicts: str | None = None
    """The token, if this is a `NEXT` rule."""
    comment: str | None = None
    span: Span | None = None
    other_readings: Callable[[], Iterable[Expression]] = tuple
    """The body with `?` or `#` binding more loosely. They are tried in turn if sorts clash."""


def too_deeply_nested(span: Span | None) -> LengthgenError:
    return LengthgenError(
        f"this expression is nested more than {MAX_NESTING} levels deep",
        "give an inner part a rule of its own; rules may refer to each other to any depth",
        span,
    )


def product_of_counts(span: Span | None) -> LengthgenError:
    return LengthgenError(
        "C-RASP cannot multiply two counts", "one factor must be a number, as in `3 * #a`", span
    )


def as_expression(value: Expression | int) -> Expression:
    if isinstance(value, Expression):
        return value
    if isinstance(value, bool):
        return Expression(op.Truth(value))
    return Expression(op.Constant(_whole_number(value)))


def _whole_number(value: int) -> int:
    try:
        return index(value)
    except TypeError:
        raise LengthgenError(
            f"C-RASP has whole numbers and truth values only, not {value!r}",
            "for a letter, use `Builder.letter`" if isinstance(value, str) else None,
        ) from None


def all_of(formulas: Iterable[Expression | bool]) -> Expression:
    """Holds where all the formulas do."""
    return _connect(op.And(), formulas, neutral=True)


def any_of(formulas: Iterable[Expression | bool]) -> Expression:
    """Holds where at least one of the formulas does."""
    return _connect(op.Or(), formulas, neutral=False)


def _connect(
    connective: op.And | op.Or, formulas: Iterable[Expression | bool], *, neutral: bool
) -> Expression:
    operands: list[Expression] = []
    for formula in map(as_expression, formulas):
        if formula.operator == connective:
            operands.extend(formula.operands)
        elif formula.operator != op.Truth(neutral):
            operands.append(formula)
    if len(operands) > 1:
        return Expression(connective, operands)
    return operands[0] if operands else as_expression(neutral)


def weighted_sum(terms: Iterable[tuple[int, Expression | int]]) -> Expression:
    flat: list[tuple[int, Expression]] = []
    for weight, value in terms:
        term = as_expression(value)
        if isinstance(term.operator, op.Sum):
            inner = zip(term.operator.weights, term.operands, strict=True)
            flat.extend((weight * each, operand) for each, operand in inner)
        elif term.operator != op.Constant(0):
            flat.append((weight, term))
    if not flat:
        return as_expression(0)
    weights, operands = zip(*flat, strict=True)
    if weights == (1,) and not isinstance(flat[0][1].operator, op.Formula):
        return flat[0][1]
    return Expression(op.Sum(weights), operands)


def count(formula: Expression | bool, *, back: int | tuple[int, int] | None = None) -> Expression:
    """At how many positions so far, this one included, the formula has held.

    With `back=2`, only the position two places back counts; with `back=(1, 3)`, the last three.
    """
    if back is None:
        return Expression(op.Count(), [formula])
    near, far = back if isinstance(back, tuple) else (back, back)
    return Expression(op.Window(_whole_number(near), _whole_number(far)), [formula])


def position_mod(modulus: int, remainder: int) -> Expression:
    """Holds where the position, counted from 0, leaves this remainder."""
    return Expression(op.Periodic(_whole_number(modulus), _whole_number(remainder)))


def where(condition: Expression, then: Expression | int, otherwise: Expression | int) -> Expression:
    """The count `then` where the condition holds, and `otherwise` elsewhere."""
    return Expression(op.Choose(), [condition, then, otherwise])


def minimum(*counts: Expression | int) -> Expression:
    """The least of the counts."""
    return _extreme("min", counts)


def maximum(*counts: Expression | int) -> Expression:
    """The greatest of the counts."""
    return _extreme("max", counts)


def _extreme(which: Literal["min", "max"], counts: tuple[Expression | int, ...]) -> Expression:
    if not counts:
        raise LengthgenError(f"`{which}` needs at least one count")
    return Expression(op.Extreme(which), counts)
