"""The normal form that all methods work on. A node refers to earlier nodes by their indices."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from lengthgen.automata.dfa import Dfa
from lengthgen.crasp.operators import Letter, Periodic

__all__ = ["Letter", "Periodic"]

Terms: TypeAlias = tuple[tuple[int, int], ...]
"""Pairs of a node and its weight, in the order of the nodes."""


@dataclass(frozen=True)
class Linear:
    terms: Terms = ()
    constant: int = 0


@dataclass(frozen=True)
class Not:
    operand: int


@dataclass(frozen=True)
class And:
    """With no operands, this is `true`."""

    operands: tuple[int, ...]


@dataclass(frozen=True)
class Atom:
    """The weighted sum is at least the threshold."""

    terms: Terms
    threshold: int


@dataclass(frozen=True)
class Accepts:
    """The automaton accepts the word so far."""

    dfa: Dfa


@dataclass(frozen=True)
class Count:
    operand: int


@dataclass(frozen=True)
class Window:
    operand: int
    near: int
    far: int


@dataclass(frozen=True)
class Choice:
    """`?:`, `min` or `max`. It stays only in comparisons that have too many cases to split."""

    condition: int
    then: Linear
    otherwise: Linear
    extreme: Literal["min", "max"] | None = None


Node: TypeAlias = Letter | Periodic | Not | And | Atom | Accepts | Count | Window | Choice


def operands_of(node: Node) -> tuple[int, ...]:
    match node:
        case Not(operand) | Count(operand) | Window(operand):
            return (operand,)
        case And(operands):
            return operands
        case Atom(terms):
            return tuple(index for index, _ in terms)
        case Choice(condition, then, otherwise):
            return (condition, *(index for index, _ in then.terms + otherwise.terms))
    return ()
