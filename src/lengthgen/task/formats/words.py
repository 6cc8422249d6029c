"""The valid inputs of a language's tasks: all words, or only its members."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from lengthgen.automata.dfa import run_table
from lengthgen.core.vocabulary import Bools, Floats, Ints
from lengthgen.task.domain import Strings
from lengthgen.task.edits import edited
from lengthgen.task.formats.language import Language
from lengthgen.task.patterns import places

_BIAS_SPREADS = (1.0, 3.0, 10.0)
"""In log-odds. At the largest, a walk makes the same choice at a state nearly every time."""
_BIASED_STATES = 16
_SIZES_KEPT = 8


class Words(Strings):
    def __init__(
        self, language: Language, answers: Callable[[Ints], Ints], *, members_only: bool
    ) -> None:
        super().__init__(
            len(language.alphabet), answers, language.accepts if members_only else None
        )
        self._members_only = members_only
        self._walks = lru_cache(_SIZES_KEPT)(partial(_walks_to_members, language))

    def viable(self, prefixes: Ints, size: int, length: int) -> Bools:
        if self._members_only and (walks := self._walks(size)):
            return walks.can_finish(prefixes)
        return super().viable(prefixes, size, length)

    def repaired(self, words: Ints, rng: np.random.Generator) -> Ints:
        """Nearly all words are far from the language, so even in recognition half are led back."""
        if not (walks := self._walks(words.shape[1])):
            return words
        wanted = self._members_only | (rng.random((len(words), 1)) < 0.5)
        return np.where(wanted, walks.nearest(words, rng), words)

    def structured(self, size: int, count: int, rng: np.random.Generator) -> Ints:
        if not (walks := self._walks(size)):
            return super().structured(size, count, rng)
        members = walks.biased(count // 2, rng)
        if not self._members_only:
            members[::2] = edited(members[::2], self.symbols, rng)
        return np.vstack([members, super().structured(size, count - len(members), rng)])


class _Walks:
    """The paths of one length through an automaton, from state 0 to an accepting state."""

    def __init__(self, transitions: Ints, accepting: Bools, size: int) -> None:
        self._transitions = transitions
        self._size = size
        self._finishes = [accepting]  # by letters left, then by state
        for _ in range(size):
            self._finishes.append(np.asarray(self._finishes[-1][transitions].any(axis=1)))

    @property
    def exist(self) -> bool:
        return bool(self._finishes[-1][0])

    def can_finish(self, prefixes: Ints) -> Bools:
        states = run_table(self._transitions, prefixes)[:, -1]
        return np.asarray(self._finishes[self._size - prefixes.shape[1]][states])

    def nearest(self, words: Ints, rng: np.random.Generator) -> Ints:
        """Members that follow the words wherever they can."""
        letters = np.arange(self._transitions.shape[1])
        return self._walk(
            len(words), lambda place, _: 1e6 * (letters == words[:, place, None]), rng
        )

    def biased(self, count: int, rng: np.random.Generator) -> Ints:
        """Members from walks with random transition biases, drawn again once. So they stay for
        long on transitions that uniform members rarely take, and then leave them."""
        shape = (2, count, _BIASED_STATES, self._transitions.shape[1])
        biases = rng.normal(size=shape) * rng.choice(_BIAS_SPREADS, (2, count, 1, 1))
        changes, rows = places(self._size, count, rng), np.arange(count)
        kinds = rng.choice([1, _BIASED_STATES], count, p=[0.25, 0.75])
        return self._walk(
            count, lambda place, states: biases[1 * (place >= changes), rows, states % kinds], rng
        )

    def _walk(
        self, count: int, log_odds: Callable[[int, Ints], Floats], rng: np.random.Generator
    ) -> Ints:
        words, states = np.empty((count, self._size), np.int64), np.zeros(count, np.int64)
        for place in range(self._size):
            allowed = self._finishes[self._size - place - 1][self._transitions[states]]
            scores = log_odds(place, states) + rng.gumbel(size=allowed.shape)
            words[:, place] = np.where(allowed, scores, -np.inf).argmax(axis=1)
            states = self._transitions[states, words[:, place]]
        return words


def _walks_to_members(language: Language, size: int) -> _Walks | None:
    """None if the language is known only by its program, or has no member of this size."""
    if (automaton := language.automaton(size)) is None:
        return None
    walks = _Walks(*automaton, size)
    return walks if walks.exist else None
