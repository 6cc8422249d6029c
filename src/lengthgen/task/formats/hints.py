"""Index hints: ordered tokens that name the places of an input."""

import numpy as np

from lengthgen.core.vocabulary import Ints, Vocabulary

HINTS = tuple(f"h{number}" for number in range(64))
HINT_CODES = {hint: code for code, hint in enumerate(HINTS, start=20)}
"""The numbers by which RASP-L programs see them."""


def hint_slices(vocabulary: Vocabulary, size: int, count: int, rng: np.random.Generator) -> Ints:
    """Runs of consecutive hints that start anywhere, so that short inputs use every hint."""
    starts = rng.integers(len(HINTS) - size + 1, size=(count, 1))
    return vocabulary[HINTS[0]] + starts + np.arange(size)


def rising_hints(vocabulary: Vocabulary, size: int, count: int, rng: np.random.Generator) -> Ints:
    return vocabulary[HINTS[0]] + rising_numbers(size, count, rng)


def rising_numbers(size: int, count: int, rng: np.random.Generator) -> Ints:
    """Hints in order but with gaps, so that short inputs also show how distant hints compare."""
    spans = rng.integers(size, len(HINTS) + 1, size=(count, 1))
    draws = np.where(np.arange(len(HINTS)) < spans, rng.random((count, len(HINTS))), np.inf)
    chosen = np.sort(draws.argsort(axis=1)[:, :size], axis=1)
    return np.asarray(rng.integers(len(HINTS) - spans + 1) + chosen)
