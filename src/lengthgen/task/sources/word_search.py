"""Finds words with a property when all that can be done is to test for it.

Short words are enumerated. Longer ones are guessed, grown from shorter finds, and varied by edits
that keep the property. The search has a fixed budget, so it can miss words that exist, and its
draws are not uniform.
"""

from collections.abc import Callable

import numpy as np

from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.task.edits import edited, first_that_passes, pumped

_ENUMERATED = 4_096
_POOL = 128
_LETTERS_PER_BATCH = 200_000
_GROWTH_BATCHES = 24
_NEAREST_SOURCES = 6
_EVERY_LENGTH_UP_TO = 200
_COMMON = 0.1
_WANDERING_EDITS = 16


class WordSearch:
    def __init__(self, letters: int, wanted: Callable[[Ints], Bools]) -> None:
        self._letters = letters
        self._wanted = wanted
        self._pools: dict[int, Ints] = {}
        self._common: set[int] = set()

    def has_words(self, length: int) -> bool:
        return len(self._pool(length)) > 0

    def draw(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        pool = self._pool(length)
        words = pool[rng.integers(len(pool), size=count)]
        if self._is_enumerable(length):
            return words
        if length in self._common:
            return first_that_passes(
                lambda rows: self._guesses(length, len(rows), rng), self._wanted, words, tries=24
            )
        return self._wander(words, rng)

    def _wander(self, words: Ints, rng: np.random.Generator) -> Ints:
        """A random walk among the wanted words, which wears away the marks of how they grew."""
        for _ in range(_WANDERING_EDITS if len(words) else 0):
            proposals = edited(words, self._letters, rng)
            words = np.where(self._wanted(proposals)[:, None], proposals, words)
        return words

    def _is_enumerable(self, length: int) -> bool:
        return self._letters == 1 or (length <= 12 and self._letters**length <= _ENUMERATED)

    def _pool(self, length: int) -> Ints:
        # Each pool has its own seed and grows from the same shorter ones, so what is found does not
        # depend on the order in which lengths are asked for.
        if length not in self._pools:
            for each in (*range(min(length, _EVERY_LENGTH_UP_TO)), length):
                if each not in self._pools:
                    self._pools[each] = self._search(each, generator(Stream.SEARCH, each))
        return self._pools[length]

    def _search(self, length: int, rng: np.random.Generator) -> Ints:
        if self._is_enumerable(length):
            numbers = np.arange(self._letters**length)[:, None]
            words = numbers // self._letters ** np.arange(length) % self._letters
            return words[self._wanted(words)]

        batch = max(8, min(_POOL, _LETTERS_PER_BATCH // length))
        guesses = self._guesses(length, 4 * batch, rng)
        found = [guesses[self._wanted(guesses)]]
        if len(found[0]) >= _COMMON * len(guesses):
            self._common.add(length)
            return found[0][:_POOL]
        blocks = self._blocks(length, 4 * batch, rng)
        found.append(blocks[self._wanted(blocks)])

        shorter = range(min(length, _EVERY_LENGTH_UP_TO))
        sources = [self._pools[each] for each in shorter if len(self._pools[each])]
        sources = sources[-_NEAREST_SOURCES:]
        for attempt in range(_GROWTH_BATCHES if sources else 0):
            source = sources[-1 - attempt % len(sources)]
            grown = pumped(
                source[rng.integers(len(source), size=batch)], length, self._letters, rng
            )
            found.append(grown[self._wanted(grown)])
            if attempt >= _NEAREST_SOURCES and sum(map(len, found)) >= 2 * _POOL:
                break
        kept = self._wander(rng.permutation(np.vstack(found))[:batch], rng)
        distinct = {word.tobytes(): word for word in kept}
        return np.array(list(distinct.values()), np.int64).reshape(-1, length)

    def _guesses(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        """Random words, each with letter frequencies of its own, so that counts vary widely."""
        shares = rng.dirichlet(np.ones(self._letters), size=count).cumsum(axis=1)
        rows = np.arange(count)[:, None]
        found = np.searchsorted((shares + rows).ravel(), rng.random((count, length)) + rows)
        return np.asarray(found - rows * self._letters).clip(0, self._letters - 1)

    def _blocks(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        """Words made of up to six runs."""
        cuts = rng.integers(length + 1, size=(5, count, 1))
        in_use = np.arange(5)[:, None, None] < rng.integers(6, size=(count, 1))
        run = ((np.arange(length) >= cuts) & in_use).sum(axis=0)
        return np.take_along_axis(rng.integers(self._letters, size=(count, 6)), run, axis=1)
