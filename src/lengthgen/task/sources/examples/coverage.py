"""Tokens that few examples have. They make a model fail for a reason other than length."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.core.wording import shorten
from lengthgen.task.sources.examples.dataset import Dataset
from lengthgen.task.sources.examples.tokens import Sequences

_ROWS_AT_ONCE = 10_000
_MOST_STRAYS, _ROWS_FOR_EACH_STRAY = 3, 100


def untrained_tokens(
    data: Dataset, trained: Sequence[range], tested: Sequence[range]
) -> Iterator[str]:
    """A warning, if some test examples have a token that training lacks on that side."""
    sides = data.prompts, data.answers
    unknown = [_counts(side, trained) == 0 for side in sides]
    rows = np.union1d(*(_rows_with(*each, tested) for each in zip(sides, unknown, strict=True)))
    if not len(rows):
        return
    warning = (
        f"Of the {sum(map(len, tested)):,} examples to test on, {len(rows):,} "
        f"{'has' if len(rows) == 1 else 'have'} a token that no training example has there, such "
        f"as `{_token_in(data, unknown, rows[0])}`. Errors on those need not come from length."
    )
    if any(len(token) > 1 for token in data.prompts.vocabulary.tokens):
        warning += " If each character is meant as a token, name them with `--alphabet`."
    yield warning


def stray_rows(data: Dataset) -> Iterator[str]:
    """A warning, if a row or two are unlike all others, as a note or a row of totals is."""
    sides, every_row = (data.prompts, data.answers), [range(len(data))]
    single = [_counts(side, every_row) == 1 for side in sides]
    rows = np.union1d(*(_rows_with(*each, every_row) for each in zip(sides, single, strict=True)))
    if len(rows) <= min(_MOST_STRAYS, len(data) // _ROWS_FOR_EACH_STRAY):
        for row in rows:
            yield (
                f"Only `{data.prompts.spell(row)}`, with the answer `{data.answers.spell(row)}`, "
                f"has the token `{_token_in(data, single, row)}`. If that row is a note or a "
                "slip, remove it."
            )


def _pieces(spans: Iterable[range]) -> Iterator[tuple[int, int]]:
    for span in spans:
        for start in span[::_ROWS_AT_ONCE]:
            yield start, min(start + _ROWS_AT_ONCE, span.stop)


def _counts(side: Sequences, spans: Iterable[range]) -> Ints:
    counts = np.zeros(len(side.vocabulary), np.int64)
    for start, stop in _pieces(spans):
        numbers = side.numbers[side.starts[start] : side.starts[stop]]
        counts += np.bincount(numbers, minlength=len(counts))
    return counts


def _rows_with(side: Sequences, tokens: Bools, spans: Iterable[range]) -> Ints:
    rows = [np.zeros(0, np.int64)]
    for start, stop in _pieces(spans) if tokens.any() else ():
        first = side.starts[start]
        places = first + np.flatnonzero(tokens[side.numbers[first : side.starts[stop]]])
        rows.append(np.unique(np.searchsorted(side.starts, places, side="right") - 1))
    return np.concatenate(rows)


def _token_in(data: Dataset, tokens: Sequence[Bools], row: int) -> str:
    sides = zip((data.prompts, data.answers), tokens, strict=True)
    found = (side.vocabulary.tokens[n] for side, wanted in sides for n in side[row] if wanted[n])
    return shorten(next(found))
