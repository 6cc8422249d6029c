"""Attention over a batch, without an n by n matrix.

Equalities sort keys and queries into groups, and reduce each group's prefix. An order splits into
one such equality for each bit. Any other condition takes one linear pass for each distinct query.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.raspl.conditions import Condition, Opaque, Relation, holds, queries_of
from lengthgen.raspl.graph import VALUE_LIMIT, Attend, Node

Lookup: TypeAlias = Callable[[Node], Ints]

_EVENTS_PER_SORT = 10_000
"""Short inputs sort several bits at once, but no more than stay in the cache."""


class _Summary(NamedTuple):
    """For each query, how many keys it selects and their sum; or whether any, and the largest."""

    width: Ints
    total: Ints


def attend(operation: Attend, lookup: Lookup) -> Ints:
    values = lookup(operation.values)
    by_max = operation.reduction in ("max", "min")
    sign = -1 if operation.reduction == "min" else 1
    # Shifted to be positive, so that 0 stands for no value under both a sum and a maximum.
    reducer = _Reducer(sign * values + VALUE_LIMIT if by_max else values, by_max)
    split = operation.split

    def test(condition: Condition[Node]) -> Bools:
        def call(part: Opaque[Node]) -> Ints:
            return on_distinct(part.function, [lookup(each) for each in part.keys + part.queries])

        return np.broadcast_to(
            holds(condition, lookup, lookup, lambda p: call(p) != 0), values.shape
        )

    if split.general:
        count, total = reducer.query_by_query(operation.condition, lookup)
    else:
        if split.equalities or split.order:
            count, total = reducer.grouped(
                test(split.on_keys), split.equalities, split.order, lookup
            )
        else:
            count, total = reducer.running(test(split.on_keys))
        count = count * test(split.on_queries)

    if operation.reduction == "width":
        return count
    if by_max:
        return np.where(count > 0, sign * (total - VALUE_LIMIT), operation.default)
    return np.where(
        count > 0, np.sign(total) * (abs(total) // np.maximum(count, 1)), operation.default
    )


def on_distinct(function: Callable[..., int], arrays: Sequence[Ints]) -> Ints:
    """The function at every place, called once for each distinct tuple of arguments."""
    _, first, inverse = np.unique(_numbered(arrays), return_index=True, return_inverse=True)
    arguments = [array.ravel()[first].tolist() for array in arrays]
    results = np.fromiter(map(function, *arguments), np.int64, len(first))
    return results[inverse].reshape(arrays[0].shape)


def matrix(condition: Condition[Node], lookup: Lookup, length: int, *, causal: bool) -> Bools:
    """One sequence's selection spelt out, for the user who asks for it."""
    rows = [
        _keys_selected(condition, lookup, (0, i), (np.arange(length) <= i) | (not causal))[0]
        for i in range(length)
    ]
    return np.array(rows, bool).reshape(length, length)


def _keys_selected(
    condition: Condition[Node], lookup: Lookup, query_at: tuple[int, int], among: Bools
) -> Bools:
    """A predicate is called only on pairs that really meet, since it may raise on others."""
    among = np.atleast_2d(among)

    def query(node: Node) -> int:
        return int(lookup(node)[query_at])

    def call(part: Opaque[Node]) -> Bools:
        queries = [query(each) for each in part.queries]
        keys = [lookup(each)[among] for each in part.keys]
        result = np.zeros(among.shape, bool)
        result[among] = on_distinct(lambda *key: part.function(*key, *queries), keys)
        return result

    return np.asarray(among & holds(condition, lookup, query, call))


def _numbered(arrays: Sequence[Ints]) -> Ints:
    """Flat numbers from 0 to a few times the size, ordered and equal as the tuples are."""
    numbers = np.zeros(arrays[0].size, np.int64)
    if not len(numbers):
        return numbers
    for array in arrays:
        digits = _compact(array.ravel())
        numbers = _compact(numbers * (digits.max() + 1) + digits)
    return numbers


def _compact(values: Ints) -> Ints:
    values = values - values.min()
    return values if values.max() <= 2 * len(values) else np.unique(values, return_inverse=True)[1]


class _Reducer:
    def __init__(self, values: Ints, by_max: bool) -> None:
        self._values = values
        self._combine = np.maximum if by_max else np.add

    def running(self, selected: Bools) -> _Summary:
        total = self._combine.accumulate(self._values * selected, axis=1)
        return _Summary(np.cumsum(selected, axis=1), total)

    def query_by_query(self, condition: Condition[Node], lookup: Lookup) -> _Summary:
        shape = self._values.shape
        kinds = _numbered([lookup(node) for node in queries_of(condition)]).reshape(shape)
        result = _Summary(np.zeros(shape, np.int64), np.zeros(shape, np.int64))
        for kind, first in zip(*np.unique(kinds, return_index=True), strict=True):
            asking = kinds == kind
            visible = np.logical_or.accumulate(asking[:, ::-1], axis=1)[:, ::-1]
            selected = _keys_selected(condition, lookup, divmod(int(first), shape[1]), visible)
            for array, found in zip(result, self.running(selected), strict=True):
                np.copyto(array, found, where=asking)
        return result

    def grouped(
        self,
        usable: Bools,
        equalities: Sequence[Relation[Node]],
        order: Relation[Node] | None,
        lookup: Lookup,
    ) -> _Summary:
        def both_sides(relation: Relation[Node]) -> Ints:
            assert relation.key is not None
            assert relation.query is not None
            return np.stack([lookup(relation.key), lookup(relation.query) + relation.offset])

        shape = self._values.shape
        rows = np.broadcast_to(np.arange(shape[0])[:, None], (2, *shape))
        groups = _numbered([rows, *map(both_sides, equalities)]).reshape(2, 1, -1)
        taking_part = np.stack([usable.ravel(), np.ones(usable.size, bool)])[:, None]
        layers: Iterable[tuple[Ints, Bools]] = [(groups, taking_part)]
        if order is not None:
            layers = _bit_layers(groups, taking_part, both_sides(order), order.comparison)

        count, total = np.zeros((2, usable.size), np.int64)
        for layer in layers:
            found = self._within_groups(*layer)
            count += found.width
            self._combine(total, found.total, out=total)
        return _Summary(count.reshape(shape), total.reshape(shape))

    def _within_groups(self, groups: Ints, taking_part: Bools) -> _Summary:
        """Both arrays have shape (key or query, layers, places). Layers never mix."""
        _, layers, size = groups.shape
        place_bits, layer_bits = size.bit_length(), layers.bit_length()
        # One number holds the group, layer, place and kind, so that one plain sort orders them.
        # 32 bits, where they suffice, halve the memory that each pass goes through.
        fits = (int(groups.max()) + 1) << layer_bits + place_bits + 1 < 2**31
        events = groups.astype(np.int32 if fits else np.int64) << layer_bits + place_bits + 1
        events |= (np.arange(layers)[:, None] << place_bits | np.arange(size)) << 1
        events[1] |= 1
        events = events.compress(taking_part.ravel())
        events.sort()
        asking = np.flatnonzero(events & 1 == 1)
        places = events >> 1 & (1 << place_bits) - 1
        segments = events >> place_bits + 1
        opens = np.ones(len(events), bool)
        opens[1:] = segments[1:] != segments[:-1]
        number = np.cumsum(opens, dtype=np.int64)

        offered = self._values.ravel().take(places)
        offered[asking] = 0
        slots = (segments.take(asking) & (1 << layer_bits) - 1) * size + places.take(asking)

        def by_place(found: Ints) -> Ints:
            spread = np.zeros((layers, size), np.int64)
            spread.ravel()[slots] = found
            return np.asarray(self._combine.reduce(spread, axis=0))

        if self._combine is np.maximum:
            number <<= 32  # a later segment's number outweighs any value, and restarts the maximum
            number |= offered
            largest = by_place(np.maximum.accumulate(number, out=number).take(asking) & 2**32 - 1)
            return _Summary(largest.clip(max=1), largest)
        own_start = np.flatnonzero(opens).take(number.take(asking) - 1)
        sums = np.cumsum(offered)
        totals = sums.take(asking) - (sums - offered).take(own_start)
        # The events before a query in its segment are keys, but for the earlier queries.
        earlier_queries = np.arange(len(asking)) - np.searchsorted(asking, own_start)
        return _Summary(by_place(asking - own_start - earlier_queries), by_place(totals))


def _bit_layers(
    groups: Ints, taking_part: Bools, sides: Ints, comparison: str
) -> Iterator[tuple[Ints, Bools]]:
    """A key is below a query exactly if, at one bit, it has 0 to the query's 1 and agrees above."""
    for direction in ("<", ">") if comparison == "!=" else (comparison,):
        ordered = sides if direction[0] == "<" else -sides
        inclusive = np.array([0, "=" in direction])[:, None, None]
        ranks = _compact((ordered + inclusive).ravel()).reshape(groups.shape)
        bits = int(ranks.max()).bit_length()
        at_once = max(1, _EVENTS_PER_SORT // groups.size)
        for lowest in range(0, bits, at_once):
            shifted = ranks >> np.arange(lowest, min(bits, lowest + at_once))[:, None]
            fitting = shifted & 1 == np.arange(2)[:, None, None]
            combined = groups << bits | shifted >> 1
            if int(combined.max()) * combined.size >= 2**58:
                combined = _compact(combined.ravel()).reshape(combined.shape)
            yield combined, taking_part & fitting
