"""Words with a structure that uniform sampling almost never produces."""

import numpy as np

from lengthgen.core.vocabulary import Ints

_MOST_RUNS = 5
_LONGEST_PERIOD = 6
_MOST_RIVALS = 5
_WIDEST_FLAW = 4


def patterned(symbols: int, size: int, count: int, rng: np.random.Generator) -> Ints:
    """Long runs, repeats and near ties, most with a flaw or two."""
    families = (_runs, _repeats, _near_ties)
    shares = rng.multinomial(count, [1 / len(families)] * len(families))
    words = np.vstack(
        [make(symbols, size, share, rng) for make, share in zip(families, shares, strict=True)]
    )
    for chance in (0.6, 0.15):
        words = np.where(rng.random((count, 1)) < chance, flawed(words, symbols, rng), words)
    return words


def flawed(words: Ints, symbols: int, rng: np.random.Generator) -> Ints:
    """Each word with a short stretch drawn afresh, or shuffled."""
    count, size = words.shape
    widths = rng.integers(1, min(size, _WIDEST_FLAW) + 1, size=(count, 1))
    starts = np.minimum(places(size, (count, 1), rng), size - widths)
    columns = np.arange(size)
    inside = (columns >= starts) & (columns < starts + widths)
    order = np.argsort(np.where(inside, starts + rng.random(words.shape), columns), axis=1)
    fresh = np.where(inside, rng.integers(symbols, size=words.shape), words)
    is_shuffled = (rng.random((count, 1)) < 0.5) & (widths > 1)
    return np.where(is_shuffled, np.take_along_axis(words, order, axis=1), fresh)


def rearranged(words: Ints, rng: np.random.Generator) -> Ints:
    """A stretch is reversed, rotated, sorted, or filled with repeats of its start."""
    count, size = words.shape
    first, last = np.sort(places(size, (2, count, 1), rng), axis=0)
    columns, width = np.arange(size), last - first + 1
    inside = (columns >= first) & (columns <= last)
    outside = np.where(columns < first, -np.inf, np.inf)
    keys = np.where(inside, words * rng.choice([-1, 1], (count, 1)), outside)
    sources = [
        first + last - columns,
        first + (columns - first + rng.integers(width)) % width,
        np.argsort(keys, axis=1, kind="stable"),
        first + (columns - first) % rng.integers(1, 4, size=(count, 1)),
    ]
    chosen = np.choose(rng.integers(len(sources), size=(count, 1)), sources)
    return np.take_along_axis(words, np.where(inside, chosen, columns), axis=1)


def places(size: int, shape: int | tuple[int, ...], rng: np.random.Generator) -> Ints:
    """Places in a word, with a liking for its two ends."""
    return (rng.beta(0.5, 0.5, shape) * size).astype(np.int64).clip(max=size - 1)


def _runs(symbols: int, size: int, count: int, rng: np.random.Generator) -> Ints:
    cuts = places(size, (_MOST_RUNS - 1, count, 1), rng)
    in_use = np.arange(_MOST_RUNS - 1)[:, None, None] < rng.integers(_MOST_RUNS, size=(count, 1))
    run = ((np.arange(size) >= cuts) & in_use).sum(axis=0)
    return np.take_along_axis(rng.integers(symbols, size=(count, _MOST_RUNS)), run, axis=1)


def _repeats(symbols: int, size: int, count: int, rng: np.random.Generator) -> Ints:
    """A short piece over and over, or a long one twice."""
    short = rng.integers(2, _LONGEST_PERIOD + 1, size=(count, 1))
    periods = np.where(rng.random((count, 1)) < 0.75, short, max(1, size // 2))
    pieces = rng.integers(symbols, size=(count, size))
    return np.take_along_axis(pieces, np.arange(size) % periods, axis=1)


def _near_ties(symbols: int, size: int, count: int, rng: np.random.Generator) -> Ints:
    """A few symbols whose counts differ by one at most: in blocks, in turn or shuffled."""
    most = min(symbols, _MOST_RIVALS)
    rivals = np.where(rng.random((count, 1)) < 0.6, 2, rng.integers(most, size=(count, 1)) + 1)
    in_turn = np.arange(size) % np.minimum(rivals, most)
    orders = [in_turn, np.sort(in_turn), np.sort(in_turn)[:, ::-1], rng.permuted(in_turn, axis=1)]
    chosen = np.array([rng.choice(symbols, most, replace=False) for _ in range(count)], np.int64)
    which = np.choose(rng.integers(len(orders), size=(count, 1)), orders)
    return np.take_along_axis(chosen.reshape(count, most), which, axis=1)
