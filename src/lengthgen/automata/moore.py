"""Finite-state machines with outputs, whose absent edges are promises about their inputs."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Self, TypeAlias, TypeVar

import numpy as np

from lengthgen.automata.dfa import MAX_STATES, Dfa, run_table
from lengthgen.automata.graph import ABSENT, Letters, Table, follow, minimize, shortest_ways_to
from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Ints, Vocabulary

Output: TypeAlias = tuple[str, ...]
"""The tokens of an answer. A label is an answer of one token."""

State = TypeVar("State", bound=Hashable)


class Moore:
    """The minimal Moore machine of a function on words, its states numbered breadth-first.

    A word is an input if it takes no absent edge and ends in a state whose output is not None.
    Every state that is kept lies on the path of some input. A Mealy machine is one whose states
    hold the latest output.
    """

    def __init__(
        self, alphabet: Vocabulary, table: Table, outputs: Sequence[Output | None]
    ) -> None:
        ends = (state for state, output in enumerate(outputs) if output is not None)
        live = shortest_ways_to(table, ends)
        trimmed = [[target if target in live else ABSENT for target in row] for row in table]
        self.alphabet = alphabet
        self.table, kept = minimize(trimmed, outputs)
        self.outputs = [outputs[state] for state in kept]

    @classmethod
    def explore(
        cls,
        alphabet: Vocabulary,
        start: State,
        step: Callable[[State, int], State | None],
        output: Callable[[State], Output | None],
    ) -> Self:
        """From a function that takes a state and a letter's number to the next state, or to None
        for a letter that never comes there."""
        table, states = reachable(len(alphabet), start, step)
        return cls(alphabet, table, [output(state) for state in states])

    def __len__(self) -> int:
        return len(self.table)

    def __call__(self, word: Letters) -> Output | None:
        state = follow(self.table, word)
        return None if state == ABSENT else self.outputs[state]

    @cached_property
    def transitions(self) -> Ints:
        """With one more row, which `ABSENT` indexes and no run leaves."""
        return np.array([*self.table, [ABSENT] * len(self.alphabet)], np.int64)

    def states(self, words: Ints) -> Ints:
        """The state after each prefix, the empty one first, or `ABSENT`."""
        return run_table(self.transitions, words)

    @cached_property
    def inputs(self) -> Dfa:
        """The words that keep the promise."""
        complete = (self.transitions % len(self.transitions)).tolist()
        return Dfa(self.alphabet, complete, [*(each is not None for each in self.outputs), False])


class TooManyStatesError(LengthgenError):
    pass


def reachable(
    letters: int,
    start: State,
    step: Callable[[State, int], State | None],
    *,
    most: int | None = MAX_STATES,
) -> tuple[list[list[int]], list[State]]:
    """The table of the states that `step` reaches, and those states in its order."""
    states, numbers = [start], {start: 0}
    table = []
    for state in states:
        targets = [step(state, letter) for letter in range(letters)]
        for target in targets:
            if target is not None and target not in numbers:
                numbers[target] = len(states)
                states.append(target)
        if most is not None and len(states) > most:
            raise TooManyStatesError(f"the machine passes the limit of {most:,} states")
        table.append([ABSENT if target is None else numbers[target] for target in targets])
    return table, states
