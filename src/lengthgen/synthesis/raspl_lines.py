"""Every line that a small RASP-L program can have next, evaluated all at once.

Positions are only ever compared, with each other or with 0, so all these programs are RASP-L.
"""

import operator
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints

_PREDICATES = {
    "equals": operator.eq,
    "lt": operator.lt,
    "leq": operator.le,
    "gt": operator.gt,
    "geq": operator.ge,
}
_REDUCTIONS = ("", ', reduction="max"', ', reduction="min"')
_SHIFTS = (1, 2, 3)
_CELLS_AT_ONCE = 1_000_000
_FAR = 2**40


class Lines(NamedTuple):
    """A line for each way to fill the template, with its value at each wanted place."""

    template: str
    fillings: Sequence[Sequence[str]]
    values: Ints

    def text(self, line: int) -> str:
        choices = np.unravel_index(line, [len(each) for each in self.fillings])
        return self.template.format(*map(operator.getitem, self.fillings, map(int, choices)))


def next_lines(
    sequences: Mapping[str, Ints], constants: Mapping[str, int], rows: Ints, places: Ints
) -> Iterator[Lines]:
    """`sequences` have shape (contexts, length). Values are wanted at `[rows, places]`."""
    names = [*sequences, *constants]
    whole = np.stack([each[rows] for each in sequences.values()])
    whole = np.concatenate([whole, [np.full_like(whole[0], c) for c in constants.values()]])
    each_row = np.arange(len(rows))
    here = whole[:, each_row, places]  # (operands, wanted)
    own, defaults = len(sequences), here[len(sequences) :]

    def lines(template: str, values: Ints, *fillings: Sequence[str]) -> Lines:
        return Lines(template, fillings, values.reshape(-1, len(rows)))

    steps = here[:own, None] + np.array([0, 1, -1])[:, None]
    yield lines("{}{}", steps, names[:own], ["", " + 1", " - 1"])
    for n in _SHIFTS:
        earlier = whole[:own, None, each_row, np.maximum(places - n, 0)]
        shifted = np.where(places >= n, earlier, defaults)
        yield lines(f"shift_right({{}}, {n}, default={{}})", shifted, names[:own], names[own:])

    pairs = [pair for pair in combinations(range(len(names)), 2) if pair[0] < own]
    for sign, compare in (("==", operator.eq), ("<", operator.lt), (">", operator.gt)):
        holds = np.stack([compare(here[a], here[b]) for a, b in pairs])
        chosen = np.where(holds[:, None, None], here[:, None], here)
        tests = [f"{names[a]} {sign} {names[b]}" for a, b in pairs]
        yield lines("where({}, {}, {})", chosen, tests, names, names)

    positions = np.broadcast_to(np.arange(whole.shape[-1]), whole.shape[1:])
    matched = [
        *(
            (f"{names[k]}, {q}", whole[k], query)
            for k in range(own)
            for q, query in zip(names, here, strict=True)
        ),
        ("indices(x), indices(x)", positions, places),
        ("indices(x), 0", positions, np.zeros_like(places)),
    ]
    stride = max(1, _CELLS_AT_ONCE // whole.size)
    for start, (name, predicate) in product(range(0, len(matched), stride), _PREDICATES.items()):
        labels, keys, queries = zip(*matched[start : start + stride], strict=True)
        selected = predicate(np.stack(keys), np.stack(queries)[..., None])
        values = _aggregated(selected & (positions <= places[:, None]), whole, defaults)
        template = f"kqv({{}}, {{}}, {name}, default={{}}{{}})"
        yield lines(template, values, labels, names, names[own:], _REDUCTIONS)


def _aggregated(selected: Bools, values: Ints, defaults: Ints) -> Ints:
    """With shape (selectors, values, defaults, reductions, wanted)."""
    selected = selected[:, None]
    widths = selected.sum(axis=-1)
    totals = (selected * values).sum(axis=-1)
    means = np.sign(totals) * (abs(totals) // np.maximum(widths, 1))
    largest = np.where(selected, values, -_FAR).max(axis=-1)
    smallest = np.where(selected, values, _FAR).min(axis=-1)
    reduced = np.stack([means, largest, smallest], axis=2)[:, :, None]
    return np.where(widths[:, :, None, None] > 0, reduced, defaults[:, None])
