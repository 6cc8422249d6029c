"""What a selector asks of a key and a query, in a form whose structure the engine can use."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, Generic, TypeAlias, TypeVar

S = TypeVar("S")
"""A sequence."""

COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@dataclass(frozen=True)
class Relation(Generic[S]):
    """`key comparison query + offset`, where a missing key or query is 0."""

    key: S | None
    comparison: str
    query: S | None
    offset: int


@dataclass(frozen=True)
class Opaque(Generic[S]):
    """A user's predicate that can only be called. It takes the keys, then the queries."""

    function: Callable[..., int]
    keys: tuple[S, ...]
    queries: tuple[S, ...]


@dataclass(frozen=True)
class AllOf(Generic[S]):
    parts: "tuple[Condition[S], ...]"


@dataclass(frozen=True)
class NotAll(Generic[S]):
    parts: "tuple[Condition[S], ...]"


Condition: TypeAlias = Relation[S] | Opaque[S] | AllOf[S] | NotAll[S]


def negation(condition: Condition[S]) -> Condition[S]:
    match condition:
        case Relation(key, comparison, query, offset):
            return Relation(key, OPPOSITES[comparison], query, offset)
        case NotAll(parts):
            return all_of(*parts)
        case AllOf(parts):
            return NotAll(parts)
    return NotAll((condition,))


def all_of(*conditions: Condition[S]) -> Condition[S]:
    parts = [p for each in conditions for p in (each.parts if isinstance(each, AllOf) else [each])]
    return parts[0] if len(parts) == 1 else AllOf(tuple(parts))


def any_of(*conditions: Condition[S]) -> Condition[S]:
    return negation(all_of(*map(negation, conditions)))


def one_of(first: Condition[S], second: Condition[S]) -> Condition[S]:
    return all_of(any_of(first, second), negation(all_of(first, second)))


def leaves(condition: Condition[S]) -> Iterator[Relation[S] | Opaque[S]]:
    if isinstance(condition, Relation | Opaque):
        yield condition
    else:
        for part in condition.parts:
            yield from leaves(part)


def keys_of(condition: Condition[S]) -> list[S]:
    found = (each.keys if isinstance(each, Opaque) else [each.key] for each in leaves(condition))
    return list(dict.fromkeys(key for keys in found for key in keys if key is not None))


def queries_of(condition: Condition[S]) -> list[S]:
    found = (e.queries if isinstance(e, Opaque) else [e.query] for e in leaves(condition))
    return list(dict.fromkeys(query for each in found for query in each if query is not None))


def holds(
    condition: Condition[S],
    key: Callable[[S], Any],
    query: Callable[[S], Any],
    call: Callable[[Opaque[S]], Any] | None = None,
) -> Any:
    """The condition's value, for numbers or for arrays. Arrays need their own way to `call`."""
    match condition:
        case Relation(left, comparison, right, offset):
            bound = offset if right is None else query(right) + offset
            return COMPARISONS[comparison](0 if left is None else key(left), bound)
        case Opaque(function, keys, queries):
            return (
                call(condition) if call else bool(function(*map(key, keys), *map(query, queries)))
            )
    together = reduce(operator.and_, (holds(p, key, query, call) for p in condition.parts), True)
    return together ^ isinstance(condition, NotAll)


@dataclass(frozen=True)
class Split(Generic[S]):
    """A condition as a conjunction of the parts that have fast algorithms, and the rest."""

    on_keys: AllOf[S]
    on_queries: AllOf[S]
    equalities: tuple[Relation[S], ...]
    order: Relation[S] | None
    general: bool
    """Whether there is a rest, so that the whole condition has to be tried on pairs."""


def split(condition: Condition[S]) -> Split[S]:
    on_keys, on_queries, general = [], [], False
    equalities: list[Relation[S]] = []
    orders: list[Relation[S]] = []
    for part in condition.parts if isinstance(condition, AllOf) else [condition]:
        if not queries_of(part):
            on_keys.append(part)
        elif not keys_of(part):
            on_queries.append(part)
        elif isinstance(part, Relation):
            (equalities if part.comparison == "==" else orders).append(part)
        else:
            general = True
    return Split(
        AllOf(tuple(on_keys)),
        AllOf(tuple(on_queries)),
        tuple(equalities),
        orders[0] if orders else None,
        general or len(orders) > 1,
    )
