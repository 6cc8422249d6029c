"""A language, as far as tasks need to know it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import TypeAlias

import numpy as np

from lengthgen.core.options import ReadAt
from lengthgen.core.vocabulary import Bools, Ints, Vocabulary
from lengthgen.task.claims import Claim
from lengthgen.task.hard_inputs import HardWords, WordsByTrial

ACCEPT, REJECT = "accept", "reject"
RECOGNITION_OUTPUTS: Mapping[str | None, frozenset[str]] = {None: frozenset([ACCEPT])}

Labeller: TypeAlias = Callable[[Ints], Ints]
"""From words to the number of each prefix's label, with shape (words, length + 1)."""


@dataclass(frozen=True)
class PrefixLabels:
    """A way to label each prefix of a member."""

    names: tuple[str, ...]
    outputs: Mapping[str | None, frozenset[str]]
    of: Labeller


class Language(ABC):
    formats: tuple[str, ...]
    alphabet: Vocabulary
    description: str
    exact = True
    """Whether `has_words` is certain when it says no."""
    inputs: Mapping[str, str] = MappingProxyType({})
    """Other distributions of members, with their descriptions."""

    @abstractmethod
    def accepts(self, words: Ints) -> Bools: ...

    @abstractmethod
    def has_words(self, length: int, *, members: bool) -> bool:
        """Whether members, or else non-members, of this length can be drawn."""

    @abstractmethod
    def draw(self, length: int, count: int, rng: np.random.Generator, *, members: bool) -> Ints: ...

    @abstractmethod
    def prefix_labels(self, format: str) -> PrefixLabels:
        """The labels of one of its formats other than recognition."""

    @abstractmethod
    def claim(self, format: str, read_at: ReadAt, *, positions: bool) -> Claim: ...

    @cached_property
    def hard(self) -> HardWords:
        return WordsByTrial(len(self.alphabet), self.draw, self.has_words, self.accepts)

    def automaton(self, length: int) -> tuple[Ints, Bools] | None:
        """Transitions and accepting states that are right for the words of this length."""
        return None


def next_symbol_labels(symbols: Iterable[str], sets: list[list[str]], of: Labeller) -> PrefixLabels:
    """Labels that each name one set of symbols, as in `{a,b,<eos>}`."""
    escaped = ([t.replace("\\", "\\\\").replace(",", "\\,") for t in tokens] for tokens in sets)
    names = tuple("{" + ",".join(tokens) + "}" for tokens in escaped)
    outputs: dict[str | None, frozenset[str]] = {
        symbol: frozenset(name for name, held in zip(names, sets, strict=True) if symbol in held)
        for symbol in symbols
    }
    return PrefixLabels(names, outputs, of)
