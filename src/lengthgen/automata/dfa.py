"""Minimal DFAs, and the labels that a task attaches to their states."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lengthgen.automata.graph import Table, minimize, shortest_ways_to
from lengthgen.automata.sampling import WeightedInputs
from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Bools, Ints, Vocabulary

MAX_STATES = 5_000
MAX_LETTERS = 128


class Dfa:
    """The minimal complete DFA of a language, its states numbered breadth-first from 0."""

    def __init__(self, alphabet: Vocabulary, table: Table, accepting: Sequence[bool]) -> None:
        self.alphabet = alphabet
        self.table, kept = minimize(table, accepting)
        self.accepting: Bools = np.array([accepting[state] for state in kept], bool)
        self.transitions: Ints = np.array(self.table, np.int64)
        self.inputs: Mapping[str, WeightedInputs] = {}
        """The distributions of members that its file names."""

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def live(self) -> set[int]:
        """The states from which some word is still accepted."""
        return set(shortest_ways_to(self.table, np.flatnonzero(self.accepting).tolist()))

    def states(self, words: Ints) -> Ints:
        return run_table(self.transitions, words)

    def accepts(self, words: Ints) -> Bools:
        return self.accepting.take(self.states(words)[:, -1])


@dataclass(frozen=True)
class Labelling:
    """A function from words to labels that depends only on the state reached."""

    alphabet: Vocabulary
    table: Table
    """Edges that the task's inputs never take are absent."""
    labels: Sequence[str | None]
    """None where no answer is due."""
    outputs: Mapping[str | None, frozenset[str]]
    """For each `NEXT` token of a program, or `None` for its `Out`, the labels where it holds."""


def run_table(transitions: Ints, words: Ints) -> Ints:
    """The state after each prefix, the empty one first, with shape (words, length + 1)."""
    states = np.zeros((words.shape[1] + 1, words.shape[0]), np.int64)
    for position, letters in enumerate(words.T):
        states[position + 1] = transitions[states[position], letters]
    return states.T


def checked_alphabet(letters: Sequence[str]) -> Vocabulary:
    if not letters:
        raise LengthgenError("the language has no letters", "name some with `--alphabet`")
    if len(letters) > MAX_LETTERS:
        raise LengthgenError(
            f"the alphabet has {len(letters):,} letters, more than the limit of {MAX_LETTERS}",
            "let one letter stand for all those that behave alike",
        )
    return Vocabulary(letters)
