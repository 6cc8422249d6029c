"""Words of a given length, drawn from a DFA without rejection."""

from typing import NamedTuple

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Bools, Floats, Ints

MAX_TABLE_ENTRIES = 50_000_000


class WordSampler:
    """Draws the words that end in a goal state, choosing each letter by the words it leaves open.

    Words are uniform or, given a weight for each transition, as likely as the product of theirs.
    The numbers of words are kept as logarithms, since they pass the range of a float.
    """

    def __init__(self, transitions: Ints, goals: Bools, weights: Floats | None = None) -> None:
        self._transitions = transitions
        with np.errstate(divide="ignore"):
            self._log_weights = np.zeros(transitions.shape) if weights is None else np.log(weights)
        self._log_counts = [np.where(goals, 0.0, -np.inf)]  # by letters left, then by state

    def has_words(self, length: int) -> bool:
        if length * len(self._transitions) > MAX_TABLE_ENTRIES:
            raise LengthgenError(
                f"length {length:,} times {len(self._transitions):,} states passes the "
                f"sampler's limit of {MAX_TABLE_ENTRIES:,}"
            )
        while len(self._log_counts) <= length:
            by_letter = self._log_counts[-1][self._transitions] + self._log_weights
            self._log_counts.append(np.logaddexp.reduce(by_letter, axis=1))
        return bool(np.isfinite(self._log_counts[length][0]))

    def draw(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        if not self.has_words(length):
            raise LengthgenError(f"there are no such words of length {length}")
        words = np.empty((count, length), np.int64)
        states = np.zeros(count, np.int64)
        for position in range(length):
            log_counts = self._log_counts[length - position - 1][self._transitions[states]]
            log_counts += self._log_weights[states]
            # The largest of log-weight plus Gumbel noise is a draw in proportion to the weights.
            letters = (log_counts + rng.gumbel(size=log_counts.shape)).argmax(axis=1)
            words[:, position] = letters
            states = self._transitions[states, letters]
        return words


class WeightedInputs(NamedTuple):
    """Another distribution of a language's members."""

    description: str
    sampler: WordSampler
