"""Small random changes to words."""

from collections.abc import Callable

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints


def edited(words: Ints, letters: int, rng: np.random.Generator) -> Ints:
    """Each word after one edit that keeps its length: replace a letter, swap two, or move one."""
    count, length = words.shape
    if length == 0:
        return words
    first, second = rng.integers(length, size=(2, count, 1))
    kind = rng.integers(4, size=(count, 1))
    replace, neighbours, move = kind == 0, kind == 1, kind == 2
    second = np.where(neighbours, np.minimum(first + 1, length - 1), second)
    second = np.where(replace, first, second)

    places = np.arange(length)
    between = (places >= np.minimum(first, second)) & (places <= np.maximum(first, second))
    swapped = np.where(places == first, second, places)
    sources = np.where(move, places + between * np.sign(second - first), swapped)
    result = np.take_along_axis(words, np.where(places == second, first, sources), axis=1)
    change = rng.integers(1, max(letters, 2), size=(count, 1))
    return np.where(replace & (places == first), (result + change) % letters, result)


def resized(words: Ints, length: int, letters: int, rng: np.random.Generator) -> Ints:
    """Each word with random letters inserted, or some deleted, to have the new length."""
    count, old_length = words.shape
    if length == old_length:
        return words
    longer, shorter = max(length, old_length), min(length, old_length)
    kept = rng.permuted(np.tile(np.arange(longer) < shorter, (count, 1)), axis=1)
    if length < old_length:
        return np.extract(kept, words).reshape(count, length)
    result = rng.integers(letters, size=(count, length))
    result[kept] = words.ravel()
    return result


def pumped(words: Ints, length: int, letters: int, rng: np.random.Generator) -> Ints:
    """Each word grown to the new length by repeating a short piece at up to four places.

    Taking pieces from the word itself keeps both `(ab)*` and `a^n b^n c^n` in their languages.
    """
    count, old_length = words.shape
    growth = length - old_length
    shapes = [(n, size) for n in range(1, 5) for size in range(1, 13) if growth % (n * size) == 0]
    sites, size = shapes[rng.integers(len(shapes))]
    places = rng.integers(old_length + 1, size=(count, sites, 1))
    if old_length >= size and rng.random() < 0.6:
        places = np.minimum(places, old_length - size)
        pieces = words[np.arange(count)[:, None, None], places + np.arange(size)]
    else:
        pieces = rng.integers(letters, size=(count, sites, size))
    inserted = np.tile(pieces, growth // (sites * size))
    old_places = np.broadcast_to(np.arange(old_length), words.shape)
    keys = np.hstack([np.broadcast_to(places, inserted.shape).reshape(count, -1), old_places])
    order = np.argsort(keys, axis=1, kind="stable")
    return np.take_along_axis(np.hstack([inserted.reshape(count, -1), words]), order, axis=1)


def first_that_passes(
    propose: Callable[[Ints], Ints], passes: Callable[[Ints], Bools], fallback: Ints, tries: int
) -> Ints:
    """For each row, its first proposal that passes; after `tries` failures, its fallback."""
    result = fallback.copy()
    waiting = np.arange(len(fallback))
    for _ in range(tries):
        if not len(waiting):
            break
        proposals = propose(waiting)
        good = passes(proposals)
        result[waiting[good]] = proposals[good]
        waiting = waiting[~good]
    return result
