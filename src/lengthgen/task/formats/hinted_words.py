"""The valid inputs of a format with index hints."""

from collections.abc import Callable, Sequence

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.task.domain import Case, Domain, Numbers, in_a_row, put_in_a_row
from lengthgen.task.formats.hints import HINTS, rising_numbers
from lengthgen.task.layout import Examples
from lengthgen.task.patterns import places


class HintedWords(Domain):
    """A symbol is one of the plain task together with a hint. Hints rise along the word.

    `with_hints` poses a plain input, given its word and one row of hint tokens. The word starts
    with `padding` zeros that the plain one lacks: a sum has a column for its last carry.
    """

    def __init__(
        self,
        plain: Domain,
        first_hint: int,
        with_hints: Callable[[Case, Ints, Ints], Examples],
        *,
        gaps: bool = True,
        padding: int = 0,
    ) -> None:
        super().__init__(*plain.tracks, len(HINTS))
        self._plain = plain
        self._first_hint = first_hint
        self._with_hints = with_hints
        self._gaps = gaps
        self._padding = padding

    def cases(self, words: Ints) -> list[Case | None]:
        found: list[Case | None] = [None] * len(words)
        plain, hints = np.divmod(words, len(HINTS))
        rows = np.flatnonzero(self._well_formed(plain, hints, words.shape[1]))
        if words.shape[1] > self._padding and len(rows):
            plain = plain[rows, self._padding :]
            for row, word, case in zip(rows, plain, self._plain.cases(plain), strict=True):
                if case:
                    tokens = self._first_hint + hints[row, None]
                    (prompt,), (answer,) = self._with_hints(case, word, tokens)
                    found[row] = Case.of(case.length, prompt, answer)
        return found

    def _well_formed(self, plain: Ints, hints: Ints, size: int) -> Bools:
        """Whether these are, or can grow into, the hints and the padding of a word of this size."""
        padded = ~plain[:, : self._padding].any(axis=1)
        if not self._gaps:
            return np.asarray(padded & in_a_row(hints, size, len(HINTS)))
        has_room = hints[:, -1] + size - hints.shape[1] < len(HINTS)
        return np.asarray(padded & has_room & (np.diff(hints) > 0).all(axis=1))

    def word_of(self, prompt: Numbers) -> Ints:
        tokens = np.array(prompt)
        is_hint = tokens >= self._first_hint
        hints = np.unique(tokens[is_hint]) - self._first_hint
        plain = self._plain.word_of(tuple(tokens[~is_hint].tolist()))
        return np.asarray(np.pad(plain, (len(hints) - len(plain), 0)) * len(HINTS) + hints)

    def sizes(self, length: int) -> Sequence[int]:
        return [size + self._padding for size in self._plain.sizes(length)]

    def viable(self, prefixes: Ints, size: int, length: int) -> Bools:
        plain, hints = np.divmod(prefixes, len(HINTS))
        viable = self._well_formed(plain, hints, size)
        if prefixes.shape[1] > self._padding:
            viable &= self._plain.viable(plain[:, self._padding :], size - self._padding, length)
        return viable

    def repaired(self, words: Ints, rng: np.random.Generator) -> Ints:
        size = words.shape[1]
        if not self._padding < size <= len(HINTS):
            return words
        plain, hints = np.divmod(words, len(HINTS))
        return self._word(self._plain.repaired(plain[:, self._padding :], rng), hints)

    def structured(self, size: int, count: int, rng: np.random.Generator) -> Ints:
        """Half have hints in a row, often the lowest or the highest."""
        plain = self._plain.structured(size - self._padding, count, rng)
        packed = places(len(HINTS), (count, 1), rng) + np.arange(size)
        spread = rising_numbers(size, count, rng)
        return self._word(plain, np.where(rng.random((count, 1)) < 0.5, packed, spread))

    def _word(self, plain: Ints, hints: Ints) -> Ints:
        """With the hints moved as far as it takes for them to be well formed."""
        if self._gaps:
            steps = np.arange(hints.shape[1])
            gaps = np.maximum.accumulate(np.sort(hints) - steps, axis=1)
            hints = gaps.clip(max=len(HINTS) - len(steps)) + steps
        else:
            hints = put_in_a_row(hints, len(HINTS))
        return np.pad(plain, ((0, 0), (self._padding, 0))) * len(HINTS) + hints
