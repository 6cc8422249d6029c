"""Changes to words: random ones to get closer to an error, and cuts to shorten one."""

from collections.abc import Iterator

import numpy as np

from lengthgen.core.vocabulary import Ints
from lengthgen.task.domain import Domain
from lengthgen.task.edits import edited, pumped, resized
from lengthgen.task.patterns import flawed, rearranged

_MOST_CUTS_OF_A_KIND = 64
_SCATTERED_CUTS = (2, 3, 4)


def mutated(words: Ints, size: int, domain: Domain, rng: np.random.Generator) -> Ints:
    """Each word after a change or two, with `size` symbols."""
    if size > words.shape[1] and rng.random() < 0.7:
        words = pumped(words, size, domain.symbols, rng)
    elif size != words.shape[1]:
        words = resized(words, size, domain.symbols, rng)
    else:
        words = _changed(words, domain, rng)
    again = rng.random((len(words), 1)) < 0.3
    return domain.repaired(np.where(again, _changed(words, domain, rng), words), rng)


def _changed(words: Ints, domain: Domain, rng: np.random.Generator) -> Ints:
    options = [
        (0.3, edited(words, domain.symbols, rng)),
        (0.3, rearranged(words, rng)),
        (0.2, flawed(words, domain.symbols, rng)),
        (0.1, _nudged(words, domain, rng)),
        (0.1, _renamed(words, domain.symbols, rng)),
    ]
    chosen = rng.choice(len(options), (len(words), 1), p=[share for share, _ in options])
    return np.choose(chosen, [changed for _, changed in options])


def _nudged(words: Ints, domain: Domain, rng: np.random.Generator) -> Ints:
    """One digit of one symbol goes up or down by 1."""
    digits, (count, size) = domain.split(words), words.shape
    tracks = rng.integers(len(domain.tracks), size=count)
    at = tracks, np.arange(count), rng.integers(size, size=count)
    digits[at] = (digits[at] + rng.choice([-1, 1], count)) % np.array(domain.tracks)[tracks]
    return domain.joined(digits)


def _renamed(words: Ints, symbols: int, rng: np.random.Generator) -> Ints:
    """A symbol of the word and another trade all their places."""
    count, size = words.shape
    old = np.take_along_axis(words, rng.integers(size, size=(count, 1)), axis=1)
    new = rng.integers(symbols, size=(count, 1))
    return np.where(words == old, new, np.where(words == new, old, words))


def cuts(word: Ints, rng: np.random.Generator) -> Iterator[Ints]:
    """Batches of shorter words, the boldest first. Scattered cuts can keep counts in balance."""
    size = len(word)
    halves = (size >> shift for shift in range(1, size.bit_length()))
    for width in sorted({*halves, *range(1, min(size, 4))}, reverse=True):
        starts = np.arange(0, size - width + 1, max(1, width // 2))
        starts = rng.permutation(starts)[:_MOST_CUTS_OF_A_KIND, None]
        columns = np.arange(size - width)
        yield word[columns + width * (columns >= starts)]
    for width in _SCATTERED_CUTS:
        if width < size:
            yield resized(np.tile(word, (_MOST_CUTS_OF_A_KIND, 1)), size - width, 1, rng)
