"""Finds words with a property when little can be done but test for it.

Short words are enumerated. Longer ones are guessed, grown from shorter finds, and varied by edits
that keep the property. A solver supplies a word where none of that gives a start. The search has a
fixed budget, so it can miss words that exist, and its draws are not uniform.

Searching at every length would take time in the square of the longest. So past a horizon, the
lengths that have words are taken to repeat, for as long as that is confirmed at each doubling.
"""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.task.edits import edited, first_that_passes, pumped

_ENUMERATED = 4_096
_POOL = 128
_GROWTH_BATCHES = 24
_NEAREST_SOURCES = 6
_CHAINED_BELOW = 200
_THOROUGH_UP_TO = 1_000
_LONG_POOLS_KEPT = 1_000
_COMMON = 0.1
_WANDERING_EDITS = 16
_GAP_BEFORE_SOLVING = 8
_SOLVER_CALLS = 3


class _Pool(NamedTuple):
    words: Ints
    is_common: bool = False
    """Whether random words have the property often enough to be drawn by rejection."""


class _Effort(NamedTuple):
    letters_per_batch: int
    growth_batches: int
    enough_words: int

    def batch_size(self, length: int) -> int:
        return max(8, min(_POOL, self.letters_per_batch // length))


_THOROUGH = _Effort(200_000, _GROWTH_BATCHES, 2 * _POOL)
_UNTIL_FOUND = _Effort(20_000, 400, _POOL)
_TO_CONFIRM = {True: _Effort(4_000, 400, 1), False: _Effort(4_000, _NEAREST_SOURCES, 1)}
"""By whether words are expected."""


class WordSearch:
    """Each length has its own seed and grows from the same shorter words, so what is found does not
    depend on the order in which lengths are asked for.

    `solve` gives a shortest wanted word of at least a given length, if it can. `horizon` is a
    length by which the property should have shown all its behaviour.
    """

    def __init__(
        self,
        letters: int,
        wanted: Callable[[Ints], Bools],
        solve: Callable[[int], Ints | None],
        horizon: int,
    ) -> None:
        self._letters, self._wanted, self._solve, self._horizon = letters, wanted, solve, horizon
        self._chain: list[_Pool] = []
        """The pools of the short lengths. Each is grown from those before it."""
        self._solved: dict[int, Ints] = {}
        self._solver_calls_left = _SOLVER_CALLS
        self._long_pool = lru_cache(_LONG_POOLS_KEPT)(self._search_long)
        self._is_found = cache(lambda length: len(self._pool(length).words) > 0)
        self._repeats_up_to = cache(self._confirm_period)

    def has_words(self, length: int) -> bool:
        expected = self._expected(length)
        return self._is_found(length) if expected is None else expected

    def draw(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        pool = self._pool(length)
        if not len(pool.words):
            pool = self._long_pool(length, True)
        if not len(pool.words):
            raise LengthgenError(
                f"the search found no word of length {length} with the label that it needs",
                "use other lengths; if the language is regular, give it as a regex",
            )
        words = pool.words[rng.integers(len(pool.words), size=count)].astype(np.int64)
        if self._is_enumerable(length):
            return words
        if pool.is_common:
            return first_that_passes(
                lambda rows: self._guesses(length, len(rows), rng), self._wanted, words, tries=24
            )
        return self._wander(words, rng)

    def _expected(self, length: int) -> bool | None:
        """Whether there are words by the repeating pattern, if that holds at this length."""
        if length <= self._horizon or self._period is None:
            return None
        doublings = ((length - 1) // self._horizon).bit_length()
        return self._by_period(length) if self._repeats_up_to(doublings) else None

    @cached_property
    def _period(self) -> int | None:
        """Of the lengths that have words, in the second half of those up to the horizon."""
        half = self._horizon // 2
        found = [self._is_found(length) for length in range(half, self._horizon + 1)]
        if any(length > half for length in self._solved):
            return None
        return next((p for p in range(1, half // 2 + 1) if found[p:] == found[:-p]), None)

    def _by_period(self, length: int) -> bool:
        assert self._period is not None
        return self._is_found(self._horizon - (self._horizon - length) % self._period)

    def _confirm_period(self, doublings: int) -> bool:
        """By searching one whole period, at the horizon doubled so many times."""
        assert self._period is not None
        if doublings > 1 and not self._repeats_up_to(doublings - 1):
            return False
        end = self._horizon << doublings
        for length in range(end, end + self._period):
            expected = self._by_period(length)
            effort = _TO_CONFIRM[expected]
            found = self._find(length, self._sources(self._horizon), effort, self._rng(length))
            if bool(len(found.words)) != expected:
                return False
        return True

    def _pool(self, length: int) -> _Pool:
        if length >= _CHAINED_BELOW:
            return self._long_pool(
                length, length > _THOROUGH_UP_TO and bool(self._expected(length))
            )
        while len(self._chain) <= length:
            self._chain.append(self._search_next())
        return self._chain[length]

    def _search_next(self) -> _Pool:
        length = len(self._chain)
        if self._expected(length) is False:
            return _Pool(np.empty((0, length), np.int64))
        sources = [pool.words for pool in self._chain if len(pool.words)]
        pool = self._search(length, sources, _THOROUGH)
        if len(pool.words) or self._is_enumerable(length) or length > self._horizon:
            return pool
        longest = max([source.shape[1] for source in sources] + list(self._solved), default=0)
        if self._solver_calls_left and (not longest or length - longest >= _GAP_BEFORE_SOLVING):
            word = self._solve(length)
            self._solver_calls_left = 0 if word is None else self._solver_calls_left - 1
            if word is not None:
                self._solved[len(word)] = word
        return self._or_solved(pool, length)

    def _search_long(self, length: int, is_expected: bool) -> _Pool:
        if is_expected:
            pool = self._search(length, self._sources(self._horizon), _UNTIL_FOUND)
        else:
            pool = self._search(length, self._sources(length), _THOROUGH)
        words, is_common = self._or_solved(pool, length)
        return _Pool(words.astype(np.int16), is_common)

    def _sources(self, up_to: int) -> list[Ints]:
        last = min(up_to, _CHAINED_BELOW - 1)
        pools = [self._pool(length).words for length in range(last + 1)]
        solved = [word[None] for length, word in self._solved.items() if length > last]
        return [words for words in pools if len(words)] + solved

    def _or_solved(self, pool: _Pool, length: int) -> _Pool:
        if len(pool.words) or length not in self._solved:
            return pool
        copies = np.tile(self._solved[length], (_THOROUGH.batch_size(length), 1))
        return _Pool(np.unique(self._wander(copies, self._rng(length)), axis=0))

    def _search(self, length: int, sources: list[Ints], effort: _Effort) -> _Pool:
        rng = self._rng(length)
        pool = self._find(length, sources, effort, rng)
        if pool.is_common or self._is_enumerable(length):
            return pool
        kept = self._wander(rng.permutation(pool.words)[: effort.batch_size(length)], rng)
        distinct = {word.tobytes(): word for word in kept}
        return _Pool(np.array(list(distinct.values()), np.int64).reshape(-1, length))

    def _find(
        self, length: int, sources: list[Ints], effort: _Effort, rng: np.random.Generator
    ) -> _Pool:
        if self._is_enumerable(length):
            numbers = np.arange(self._letters**length)[:, None]
            words = numbers // self._letters ** np.arange(length) % self._letters
            return _Pool(words[self._wanted(words)])

        batch = effort.batch_size(length)
        guesses = self._guesses(length, 4 * batch, rng)
        found = [guesses[self._wanted(guesses)]]
        if len(found[0]) >= _COMMON * len(guesses):
            return _Pool(found[0][:_POOL], is_common=True)
        blocks = self._blocks(length, 4 * batch, rng)
        found.append(blocks[self._wanted(blocks)])

        sources = [each for each in sources if each.shape[1] < length][-_NEAREST_SOURCES:]
        for attempt in range(effort.growth_batches if sources else 0):
            source = sources[-1 - attempt % len(sources)]
            grown = pumped(
                source[rng.integers(len(source), size=batch)], length, self._letters, rng
            )
            found.append(grown[self._wanted(grown)])
            total = sum(map(len, found))
            if attempt >= _NEAREST_SOURCES and total >= effort.enough_words:
                break
            if attempt >= _GROWTH_BATCHES and total:
                break
        return _Pool(np.vstack(found))

    def _rng(self, length: int) -> np.random.Generator:
        return generator(Stream.SEARCH, length)

    def _wander(self, words: Ints, rng: np.random.Generator) -> Ints:
        """A random walk among the wanted words, which wears away the marks of how they grew."""
        for _ in range(_WANDERING_EDITS if len(words) else 0):
            proposals = edited(words, self._letters, rng)
            words = np.where(self._wanted(proposals)[:, None], proposals, words)
        return words

    def _is_enumerable(self, length: int) -> bool:
        return self._letters == 1 or (length <= 12 and self._letters**length <= _ENUMERATED)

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
