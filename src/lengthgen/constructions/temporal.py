"""Unary temporal logic with strict past: letters, Boolean connectives and `P`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NoReturn, TypeAlias
from weakref import WeakValueDictionary

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Bools, Vocabulary, Word
from lengthgen.crasp.printer import format_token

Kind: TypeAlias = Literal["letter", "not", "and", "or", "past"]

_LONGEST_UNNAMED = 60


@dataclass(frozen=True, eq=False, repr=False)
class Formula:
    """Build one with `letter`, `truth`, `past` and `& | ~`. Equal formulas are the same object.

    An `and` of nothing is true, and an `or` of nothing is false.

    >>> print(letter("b") & past(letter("a")))
    b & P a
    """

    kind: Kind
    operands: tuple["Formula", ...]
    token: str | None

    def subformulas(self) -> list["Formula"]:
        """Each distinct part once, operands first and this formula last."""
        done: dict[Formula, None] = {}
        pending = [(self, False)]
        while pending:
            formula, is_ready = pending.pop()
            if is_ready:
                done[formula] = None
            elif formula not in done:
                pending.append((formula, True))
                pending += ((operand, False) for operand in reversed(formula.operands))
        return list(done)

    def __invert__(self) -> "Formula":
        if self in (TRUE, FALSE):
            return truth(self is FALSE)
        return self.operands[0] if self.kind == "not" else _made("not", (self,))

    def __and__(self, other: "Formula") -> "Formula":
        return all_of([self, other])

    def __or__(self, other: "Formula") -> "Formula":
        return any_of([self, other])

    def __bool__(self) -> NoReturn:
        raise LengthgenError(
            "a formula has a value at every position, so Python cannot branch on it",
            "write `& | ~` for `and or not`",
        )

    def __str__(self) -> str:
        """Long parts that are shared or deep get lines of their own, so the text stays linear."""
        parts = self.subformulas()
        uses = Counter(operand for part in parts for operand in part.operands)
        texts: dict[Formula, str] = {}
        lines: list[str] = []
        for part in parts:
            text = _text(part, texts)
            if uses[part] and len(text) * uses[part] > _LONGEST_UNNAMED and len(text) > 12:
                lines.append(f"F{len(lines) + 1} = {text}")
                text = f"F{len(lines)}"
            elif uses[part] and len(part.operands) > 1:
                text = f"({text})"
            texts[part] = text
        return "\n".join([*lines, texts[self]])

    def __repr__(self) -> str:
        return f"<temporal formula with {len(self.subformulas())} parts>"


def _text(formula: Formula, texts: Mapping[Formula, str]) -> str:
    operands = [texts[each] for each in formula.operands]
    match formula.kind:
        case "letter":
            return format_token(str(formula.token))
        case "not":
            return f"!{operands[0]}"
        case "past":
            return f"P {operands[0]}"
        case "and":
            return " & ".join(operands) or "true"
        case "or":
            return " | ".join(operands) or "false"


_EXISTING: WeakValueDictionary[tuple[object, ...], Formula] = WeakValueDictionary()


def _made(kind: Kind, operands: tuple[Formula, ...] = (), token: str | None = None) -> Formula:
    for operand in operands:
        if not isinstance(operand, Formula):
            raise LengthgenError(f"{operand!r} is not a formula", 'for a token, use `letter("a")`')
    key = (kind, token, *map(id, operands))
    return _EXISTING.setdefault(key, Formula(kind, operands, token))


TRUE, FALSE = _made("and"), _made("or")


def truth(value: bool) -> Formula:
    """Holds everywhere, or nowhere."""
    return TRUE if value else FALSE


def letter(token: str) -> Formula:
    """Holds where the word has this token."""
    Vocabulary([token])
    return _made("letter", token=token)


def past(formula: Formula) -> Formula:
    """`P f` holds where `f` held at some earlier position, this one not included."""
    return FALSE if formula is FALSE else _made("past", (formula,))


def all_of(formulas: Iterable[Formula]) -> Formula:
    return _connected("and", formulas, neutral=TRUE)


def any_of(formulas: Iterable[Formula]) -> Formula:
    return _connected("or", formulas, neutral=FALSE)


def _connected(kind: Kind, formulas: Iterable[Formula], neutral: Formula) -> Formula:
    operands = tuple(each for each in dict.fromkeys(formulas) if each is not neutral)
    if ~neutral in operands:
        return ~neutral
    return operands[0] if len(operands) == 1 else _made(kind, operands)


def evaluate(formula: Formula, word: Word) -> list[bool]:
    """The formula at each position. A word satisfies it if it holds at the last.

    >>> evaluate(past(letter("a")), "bab")
    [False, False, True]
    """
    return [bool(each) for each in values_on(formula, tokens_of(formula, word))[formula]]


def tested_letters(formula: Formula) -> list[str]:
    return sorted(part.token for part in formula.subformulas() if part.token is not None)


def tokens_of(formula: Formula, word: Word) -> Sequence[str]:
    return Vocabulary(tested_letters(formula)).split(word, allow_foreign=True)


def values_on(formula: Formula, tokens: Sequence[str]) -> dict[Formula, Bools]:
    """Every subformula at every position."""
    word = np.array(list(tokens), object)
    values: dict[Formula, Bools] = {}
    for part in formula.subformulas():
        operands = [values[each] for each in part.operands]
        holds = np.full(len(word), part.kind == "and")
        match part.kind:
            case "letter":
                holds[:] = word == part.token
            case "not":
                holds = ~operands[0]
            case "past":
                holds[1:] = np.logical_or.accumulate(operands[0][:-1])
            case "and" | "or":
                combine = np.logical_and if part.kind == "and" else np.logical_or
                holds = combine.reduce([holds, *operands])
        values[part] = holds
    return values
