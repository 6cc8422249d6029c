"""Runs a constructed program against the automaton that it was built from."""

import math

import numpy as np

from lengthgen.automata.dfa import Labelling, run_table
from lengthgen.automata.graph import ABSENT, is_absorbing, shortest_ways_to, shortest_words
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import FOREIGN, Ints
from lengthgen.crasp import Program
from lengthgen.crasp.interpreter import outputs

_SHORT_WORDS = 1_024
_WALKS = 32
_WALK_LENGTH = 48
_MAX_WORK = 300_000_000
"""Operations times letters. Only for automata of hundreds of states does it thin out the walks."""


def confirm(program: Program, labelling: Labelling, *, at_marker: bool) -> str:
    """Say what was compared. A difference is a bug in the construction, and raises."""
    letters = len(labelling.alphabet)
    length = max(1, int(math.log(_SHORT_WORDS, max(letters, 2))))
    short = np.indices((letters,) * length).reshape(length, -1).T
    walks, all_edges = _walks(labelling, len(program.steps))
    for words in (short, walks):
        _compare(program, labelling, words, at_marker=at_marker)
    through = "every transition" if all_edges else "a sample of the transitions"
    return (
        f"all words up to length {length}, and every prefix of {len(walks):,} "
        f"words of length {walks.shape[1]:,} that take {through}"
    )


def _compare(program: Program, labelling: Labelling, words: Ints, *, at_marker: bool) -> None:
    # An extra last row makes ABSENT, which indexes it, a state that is never left.
    transitions = np.array([*labelling.table, [ABSENT] * len(labelling.alphabet)])
    states = run_table(transitions, words)
    truth = [[label in held for held in labelling.outputs.values()] for label in labelling.labels]
    expected = np.array(truth)[states]
    is_due = np.array([*(label is not None for label in labelling.labels), False])[states]
    found = [outputs(program, words)]
    if at_marker:
        marked = np.full((len(words), 2 * words.shape[1] + 1), FOREIGN)
        marked[:, 1::2] = words
        found.append(outputs(program, marked)[:, 1::2])
    for answers in found:
        wrong = np.argwhere((answers != expected).any(axis=-1) & is_due)
        if len(wrong):
            row, length = wrong[wrong[:, 1].argmin()]
            word = labelling.alphabet.spell(words[row, :length])
            raise AssertionError(f"bug in lengthgen: the constructed program is wrong on {word}")


def _walks(labelling: Labelling, operations: int) -> tuple[Ints, bool]:
    """Words that each take one given edge and then wander, rarely into an absorbing state."""
    table = labelling.table
    rng = generator(Stream.CHECK)
    held = frozenset().union(*labelling.outputs.values())
    ways_on = shortest_ways_to(
        table, (s for s, label in enumerate(labelling.labels) if label in held)
    )
    # A program that misses a fatal letter shows it only if the word goes on as if all were well.
    starts = [
        (*word, letter, *(ways_on.get(state, ()) if is_absorbing(table, target) else ()))
        for state, word in shortest_words(table).items()
        for letter, target in enumerate(table[state])
        if target != ABSENT
    ]
    length = max(map(len, starts), default=0) + _WALK_LENGTH
    affordable = max(4, _MAX_WORK // (operations * length))
    all_edges = len(starts) <= affordable
    if all_edges:
        starts += [()] * _WALKS
    else:
        starts = [starts[index] for index in np.linspace(0, len(starts) - 1, affordable, dtype=int)]

    words = np.full((len(starts), length), ABSENT)
    for row, start in zip(words, starts, strict=True):
        row[: len(start)] = start
    transitions = np.array([*table, [ABSENT] * len(table[0])])
    appeal = np.array([*(0.01 if is_absorbing(table, s) else 1 for s in range(len(table))), 1e-9])
    thresholds = np.cumsum(appeal[transitions], axis=1)
    thresholds /= thresholds[:, -1:]
    states = np.zeros(len(starts), np.int64)
    for column, draws in zip(words.T, rng.random((length, len(starts), 1)), strict=True):
        np.copyto(column, (thresholds[states] < draws).sum(axis=1), where=column == ABSENT)
        states = transitions[states, column]
    return words, all_edges
