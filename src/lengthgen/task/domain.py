"""What a search needs to know about a task's inputs.

An input is described by a word, whose symbols stand for what belongs together: a letter, a column
of a sum, a letter and its hint. Cutting or changing such a word rarely spoils the prompt's form.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.task.layout import UNSCORED, Examples
from lengthgen.task.patterns import patterned

Numbers: TypeAlias = tuple[int, ...]

_WORDS_PER_PIECE = 20_000
_PROBES = 16
_COUNTLESS = 1e15


class Case(NamedTuple):
    """An input and its right answer, as token numbers."""

    length: int
    prompt: Numbers
    answer: Numbers

    @classmethod
    def of(cls, length: int, prompt: Ints, answer: Ints) -> "Case":
        """Padding goes. A place without a label stays, so that later labels keep theirs."""
        ends = (np.flatnonzero(row != UNSCORED).max(initial=-1) + 1 for row in (prompt, answer))
        rows = zip((prompt, answer), ends, strict=True)
        return cls(length, *(tuple(row[:end].tolist()) for row, end in rows))

    @classmethod
    def each(cls, length: int, examples: Examples) -> list["Case"]:
        return [cls.of(length, *row) for row in zip(*examples, strict=True)]

    def as_examples(self) -> Examples:
        return Examples(np.array([self.prompt], np.int64), np.array([self.answer], np.int64))


class Domain(ABC):
    """Each valid input has a word. Any other word of these symbols is turned down."""

    def __init__(self, *tracks: int) -> None:
        self.tracks = tracks
        """A symbol has one digit for each track, the first the highest. These are their bases."""
        self.symbols = math.prod(tracks)

    @abstractmethod
    def cases(self, words: Ints) -> list[Case | None]:
        """For each word its input with the task's answer, or None if it is no valid input."""

    def word_of(self, prompt: Numbers) -> Ints:
        """The word of a valid prompt."""
        return np.array(prompt, np.int64)

    def sizes(self, length: int) -> Sequence[int]:
        """How many symbols the word of an input of this length can have."""
        return [length]

    def repaired(self, words: Ints, rng: np.random.Generator) -> Ints:
        """Similar words that are more likely to be valid."""
        return words

    def structured(self, size: int, count: int, rng: np.random.Generator) -> Ints:
        """Words of kinds that random sampling rarely draws."""
        return self.repaired(patterned(self.symbols, size, count, rng), rng)

    def viable(self, prefixes: Ints, size: int, length: int) -> Bools:
        """False only where the last symbol rules out every input of this size and length."""
        return np.ones(len(prefixes), bool)

    def every(self, length: int) -> Iterator[Ints]:
        """In pieces, words among which are all those of the inputs of this length."""
        for size in self.sizes(length):
            pending = [np.zeros((1, 0), np.int64)]
            step = max(1, _WORDS_PER_PIECE // self.symbols)
            while pending:
                prefixes = pending.pop()
                if prefixes.shape[1] == size:
                    yield prefixes
                    continue
                if len(prefixes) > step:
                    pending.append(prefixes[step:])
                if len(longer := self._extended(prefixes[:step], size, length)):
                    pending.append(longer)

    def estimated_count(self, length: int, rng: np.random.Generator) -> float:
        """About how many words `every` gives, from the branching along some random paths."""
        if self.symbols > _WORDS_PER_PIECE:
            return math.inf
        total = 0.0
        for size in self.sizes(length):
            prefixes, count = np.zeros((1, 0), np.int64), 1.0
            while count and prefixes.shape[1] < size:
                if count > _COUNTLESS:
                    return math.inf
                longer = self._extended(prefixes, size, length)
                count *= len(longer) / len(prefixes)
                prefixes = longer[rng.permutation(len(longer))[:_PROBES]]
            total += count
        return total

    def _extended(self, prefixes: Ints, size: int, length: int) -> Ints:
        last = np.tile(np.arange(self.symbols), len(prefixes))[:, None]
        longer = np.hstack([prefixes.repeat(self.symbols, axis=0), last])
        return longer[self.viable(longer, size, length)]

    def split(self, words: Ints) -> Ints:
        """The digits of each symbol, with the tracks on a new first axis."""
        return np.array(np.unravel_index(words.ravel(), self.tracks)).reshape(
            len(self.tracks), *words.shape
        )

    def joined(self, digits: Sequence[Ints] | Ints) -> Ints:
        return np.asarray(np.ravel_multi_index(tuple(digits), self.tracks), np.int64)


class OneByOne(Domain):
    """A domain whose answers are worked out a word at a time."""

    @abstractmethod
    def case(self, word: Ints) -> Case | None: ...

    def cases(self, words: Ints) -> list[Case | None]:
        return [self.case(word) for word in words]


class Strings(Domain):
    """The word is the prompt, and many are checked and answered at once."""

    def __init__(
        self,
        letters: int,
        answers: Callable[[Ints], Ints],
        valid: Callable[[Ints], Bools] | None = None,
    ) -> None:
        super().__init__(letters)
        self._answers, self._valid = answers, valid

    def cases(self, words: Ints) -> list[Case | None]:
        found: list[Case | None] = [None] * len(words)
        rows = np.flatnonzero(self._valid(words)) if self._valid else np.arange(len(words))
        if len(rows):
            answers = self._answers(words[rows]).tolist()
            for row, word, answer in zip(rows, words[rows].tolist(), answers, strict=True):
                size = answer.index(UNSCORED) if UNSCORED in answer else len(answer)
                found[row] = Case(len(word), tuple(word), tuple(answer[:size]))
        return found


def in_a_row(prefixes: Ints, size: int, limit: int) -> Bools:
    """Whether each can grow to `size` consecutive numbers below `limit`."""
    counts_up = (np.diff(prefixes) == 1).all(axis=1)
    return np.asarray(counts_up & (prefixes[:, 0] + size <= limit))


def put_in_a_row(words: Ints, limit: int) -> Ints:
    size = words.shape[1]
    return np.asarray((words[:, :1].clip(max=max(0, limit - size)) + np.arange(size)) % limit)
