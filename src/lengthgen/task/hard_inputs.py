"""The inputs `hard`, which visit the parts of a task that plain random inputs rarely do.

The default recipe trains on them, and every model is tested on them beside the plain inputs. They
are made from the task alone, never from its verdict.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.task.edits import edited, resized
from lengthgen.task.patterns import patterned, rearranged

PATTERNED = "up to half are long runs, repeats and near ties"

_PLAIN_SHARE = 0.25
_NEAR_MISS_SHARE = {True: 0.5, False: 0.75}
"""Of the members and of the non-members that are not plain."""
_PATTERNED_SHARE = 0.5
_REARRANGEMENTS, _EDITS_TRIED = 3, 6


class Draw(Protocol):
    def __call__(
        self, length: int, count: int, rng: np.random.Generator, *, members: bool
    ) -> Ints: ...


class HardWords(Protocol):
    def varied(self, length: int, count: int, rng: np.random.Generator, *, members: bool) -> Ints:
        """Words with this label, of which many keep for long to one part of the language."""

    def near_misses(
        self, length: int, count: int, rng: np.random.Generator, *, members: bool
    ) -> Ints:
        """Up to `count` words with this label, each one edit from a word with the other."""


def mixed_words(
    plain: Draw, hard: HardWords, length: int, count: int, rng: np.random.Generator, members: bool
) -> Ints:
    """Plain words, near misses and varied words with one label, in that order."""
    usual = int(rng.binomial(count, _PLAIN_SHARE))
    near = int(rng.binomial(count - usual, _NEAR_MISS_SHARE[members]))
    parts = [plain(length, usual, rng, members=members)] if usual else []
    if near:
        parts.append(hard.near_misses(length, near, rng, members=members))
    if rest := count - sum(map(len, parts)):
        parts.append(hard.varied(length, rest, rng, members=members))
    return np.vstack(parts)


class WordsByTrial:
    """For a language without a DFA: changes to plain words, kept if the label comes out right."""

    def __init__(
        self,
        letters: int,
        plain: Draw,
        exist: Callable[..., bool],
        accepts: Callable[[Ints], Bools],
    ) -> None:
        self._letters, self._plain, self._exist, self._accepts = letters, plain, exist, accepts

    def varied(self, length: int, count: int, rng: np.random.Generator, *, members: bool) -> Ints:
        words = self._plain(length, count, rng, members=members)
        for _ in range(_REARRANGEMENTS if length else 0):
            changed = rearranged(words, rng)
            words = np.where((self._accepts(changed) == members)[:, None], changed, words)
        return words

    def near_misses(
        self, length: int, count: int, rng: np.random.Generator, *, members: bool
    ) -> Ints:
        sizes = (n for n in (length, length - 1, length + 1) if n >= 0)
        size = next((n for n in sizes if self._exist(n, members=not members)), None)
        found = [np.empty((0, length), np.int64)]
        if size is None:
            return found[0]
        sources = self.varied(size, count, rng, members=not members)
        for _ in range(_EDITS_TRIED):
            if not len(sources):
                break
            if size == length:
                changed = edited(sources, self._letters, rng)
            else:
                changed = resized(sources, length, self._letters, rng)
            crossed = self._accepts(changed) == members
            found.append(changed[crossed])
            sources = sources[~crossed]
        return np.vstack(found)


def with_patterns(prompts: Ints, letters: Ints, rng: np.random.Generator) -> Ints:
    """About half of the prompts give way to patterns, which need not be valid inputs."""
    count, length = prompts.shape
    if not length:
        return prompts
    words = letters[rng.permutation(patterned(len(letters), length, count, rng))]
    return np.where(rng.random((count, 1)) < _PATTERNED_SHARE, words, prompts)
