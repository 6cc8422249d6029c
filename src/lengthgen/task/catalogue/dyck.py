"""Dyck-1 and a^n b^n c^n, which are within reach of counting, and Dyck-k, which is not."""

from abc import abstractmethod
from itertools import chain
from typing import ClassVar

import numpy as np

from lengthgen.core.options import ReadAt
from lengthgen.core.vocabulary import EOS, Bools, Ints, Vocabulary
from lengthgen.crasp import parse
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import too_much_to_remember
from lengthgen.task.base import Task
from lengthgen.task.catalogue import Entries
from lengthgen.task.claims import Claim, Solved
from lengthgen.task.formats.labels import in_format, language_entry
from lengthgen.task.formats.language import Language, PrefixLabels, next_symbol_labels
from lengthgen.task.recipes import Changes, Tuning
from lengthgen.task.sizes import Resizable, Size


class _CountingLanguage(Language):
    """Members have equally many of each letter. No program tests the current letter outside a
    count, so each serves at an end marker too."""

    formats = ("recognition", "next")
    programs: ClassVar[dict[str, str]]

    @abstractmethod
    def _members(self, each: int, count: int, rng: np.random.Generator) -> Ints: ...

    def has_words(self, length: int, *, members: bool) -> bool:
        return length % len(self.alphabet) == 0 if members else length > 0

    def draw(self, length: int, count: int, rng: np.random.Generator, *, members: bool) -> Ints:
        letters = len(self.alphabet)
        if members:
            return self._members(length // letters, count, rng)
        words = rng.integers(letters, size=(count, length))
        # Changing any one letter of a member upsets its counts.
        by_chance = np.flatnonzero(self.accepts(words))
        words[by_chance, rng.integers(length, size=len(by_chance))] += 1
        return words % letters

    def claim(self, format: str, read_at: ReadAt, *, positions: bool) -> Claim:
        return Solved(parse(self.programs[format]))


class Dyck1(_CountingLanguage):
    alphabet = Vocabulary("lr")
    description = "balanced brackets `l` and `r`, nested to any depth"
    programs: ClassVar = {
        "recognition": (
            "ALPHABET: l r\nDip = #l < #r  // more closed than opened\nOut = #Dip = 0 & #l = #r\n"
        ),
        "next": 'ALPHABET: l r\nNEXT l = true\nNEXT r = #l > #r\nNEXT "<eos>" = #l = #r\n',
    }

    @staticmethod
    def depths(words: Ints) -> Ints:
        return np.cumsum(np.pad(1 - 2 * words, ((0, 0), (1, 0))), axis=1)

    def accepts(self, words: Ints) -> Bools:
        depths = self.depths(words)
        return np.asarray((depths.min(axis=1) == 0) & (depths[:, -1] == 0))

    def _members(self, each: int, count: int, rng: np.random.Generator) -> Ints:
        # The cycle lemma: with one `r` to spare, exactly one rotation is a member followed by `r`.
        shuffled = rng.permuted(np.tile(np.repeat([0, 1], [each, each + 1]), (count, 1)), axis=1)
        starts = self.depths(shuffled).argmin(axis=1)[:, None]
        return np.take_along_axis(shuffled, (starts + np.arange(2 * each)) % (2 * each + 1), axis=1)

    def prefix_labels(self, format: str) -> PrefixLabels:
        sets = [["l", EOS], ["l", "r"]]
        return next_symbol_labels(
            [*self.alphabet.tokens, EOS], sets, lambda words: np.sign(self.depths(words))
        )

    def automaton(self, length: int) -> tuple[Ints, Bools]:
        """A state for each depth, and the last for a dead end."""
        depths = np.arange(length + 2)
        transitions = np.stack([depths + 1, depths - 1], axis=1) % len(depths)
        transitions[-1] = depths[-1]
        return transitions, depths == 0


class DyckK(Language):
    """Letter 2k opens a bracket of kind k, and letter 2k + 1 closes it."""

    formats = ("recognition", "next")

    def __init__(self, kinds: int) -> None:
        pairs = ["()", "[]", "{}", "<>"][:kinds]
        numbered = ((f"({kind}", f"){kind}") for kind in range(kinds))
        self.alphabet = Vocabulary(chain(*(pairs if kinds == len(pairs) else numbered)))
        self.description = f"balanced brackets of {kinds} kinds, nested to any depth"
        self._kinds = kinds
        self._shapes = Dyck1()

    @staticmethod
    def _innermost(words: Ints) -> Ints:
        """Before each letter and after the last, the kind of the latest bracket opened at that
        depth. For a prefix of a member at a depth above 0, that bracket is still open."""
        by_depth = np.argsort(Dyck1.depths(words % 2), axis=1, kind="stable")
        last_letters = np.take_along_axis(np.pad(words, ((0, 0), (1, 0))), by_depth, axis=1)
        openings = np.where(last_letters % 2, 0, np.arange(by_depth.shape[1]))
        kinds = np.take_along_axis(last_letters, np.maximum.accumulate(openings, axis=1), 1) // 2
        return np.take_along_axis(kinds, by_depth.argsort(axis=1), axis=1)

    def _matched(self, words: Ints) -> Ints:
        return np.where(words % 2, 2 * self._innermost(words)[:, :-1] + 1, words)

    def accepts(self, words: Ints) -> Bools:
        matches = (self._matched(words) == words).all(axis=1)
        return np.asarray(self._shapes.accepts(words % 2) & matches)

    def has_words(self, length: int, *, members: bool) -> bool:
        return self._shapes.has_words(length, members=members)

    def draw(self, length: int, count: int, rng: np.random.Generator, *, members: bool) -> Ints:
        shapes = self._shapes.draw(length, count, rng, members=members)
        words = shapes + 2 * rng.integers(self._kinds, size=shapes.shape)
        return self._matched(words) if members else words

    def prefix_labels(self, format: str) -> PrefixLabels:
        tokens = self.alphabet.tokens
        sets = [[*tokens[::2], last] for last in (EOS, *tokens[1::2])]
        return next_symbol_labels(
            [*tokens, EOS],
            sets,
            lambda words: np.sign(Dyck1.depths(words % 2)) * (1 + self._innermost(words)),
        )

    def claim(self, format: str, read_at: ReadAt, *, positions: bool) -> Claim:
        return too_much_to_remember("Each run of n opening brackets must be closed its own way.")


def _dyck_k(spec: TaskSpec, kinds: int) -> Task:
    task = in_format(spec, DyckK(kinds), ("next", "recognition"), Tuning(fast=Changes(layers=3)))
    task.train_length = 20
    return task


class AnBnCn(_CountingLanguage):
    alphabet = Vocabulary("abc")
    description = "a run of `a`s, one of `b`s and one of `c`s, all of one length"
    programs: ClassVar = {
        "recognition": (
            "ALPHABET: a b c\n"
            "Late = a & #b + #c > 0 | b & #c > 0  // a letter out of order\n"
            "Out = #Late = 0 & #a = #b & #b = #c\n"
        ),
        "next": (
            "ALPHABET: a b c\n"
            "NEXT a = #b = 0\n"
            "NEXT b = #b < #a\n"
            "NEXT c = #b = #a & #c < #a\n"
            'NEXT "<eos>" = #c = #a\n'
        ),
    }

    def accepts(self, words: Ints) -> Bools:
        if words.shape[1] % 3:
            return np.zeros(len(words), bool)
        return np.asarray((words == np.arange(3).repeat(words.shape[1] // 3)).all(axis=1))

    def _members(self, each: int, count: int, rng: np.random.Generator) -> Ints:
        return np.tile(np.arange(3).repeat(each), (count, 1))

    def prefix_labels(self, format: str) -> PrefixLabels:
        def label(words: Ints) -> Ints:
            each = words.shape[1] // 3
            runs = [1, each, each - 1, each, 1] if each else [1, 0, 0, 0, 0]
            return np.tile(np.arange(5).repeat(runs), (len(words), 1))

        sets = [["a", EOS], ["a", "b"], ["b"], ["c"], [EOS]]
        return next_symbol_labels([*self.alphabet.tokens, EOS], sets, label)

    def automaton(self, length: int) -> tuple[Ints, Bools] | None:
        """A state for each prefix of the one member."""
        if length % 3:
            return None
        transitions = np.full((length + 2, 3), length + 1)
        transitions[np.arange(length), np.arange(3).repeat(length // 3)] = np.arange(length) + 1
        return transitions, np.arange(length + 2) == length


ENTRIES: Entries = {
    "dyck_1": language_entry(Dyck1, Dyck1.formats),
    "dyck": Resizable(Size("the kinds of bracket", 2, 2, 64), next=_dyck_k, recognition=_dyck_k),
    "anbncn": language_entry(AnBnCn, AnBnCn.formats, Tuning(fast=Changes(log_scaling=False))),
}
