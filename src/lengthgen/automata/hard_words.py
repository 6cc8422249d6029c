"""Words that visit the whole of a DFA: varied walks, and near misses.

Uniform words spend nearly all their letters in the component that grows fastest, and in each state
they take every transition equally often. A model can be right on all of them without having learned
the language. Nothing here depends on whether the language is in C-RASP.
"""

import numpy as np

from lengthgen.automata.dfa import Dfa, run_table
from lengthgen.automata.graph import components, shortest_words
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Bools, Floats, Ints

_MOST_WEIGHTINGS, _STATES_IN_ALL = 256, 2_048
_WIDEST_SPREAD = 3.0
"""Of a weighting's logarithms. At 3, most states nearly always take one of their transitions."""
_FAR, _PULL = 10, 6.0
"""Random weights seldom carry a walk more than so many letters from the start. In an automaton
with such states, each weighting pulls towards one state in turn, by this logarithm."""
_GROWTH_STEPS = 48
_LAST_RESORT = -40.0
_CELLS_AT_ONCE = 2_000_000


class DfaWords:
    """Draws members or non-members of a length that has some."""

    def __init__(self, dfa: Dfa) -> None:
        self._dfa = dfa
        count = max(4, min(_MOST_WEIGHTINGS, _STATES_IN_ALL // len(dfa)))
        self._log_weights = _weightings(dfa, count, generator(Stream.WEIGHTINGS))
        self._log_totals = {
            members: [_endings(dfa.accepting == members, count)] for members in (True, False)
        }
        """By letters left, weighting and state: the weight of all the ways to finish."""

    def exist(self, length: int, *, members: bool) -> bool:
        totals = self._log_totals[members]
        while len(totals) <= length:
            totals.append(_one_more_letter(totals[-1], self._dfa.transitions, self._log_weights))
        return bool(np.isfinite(totals[length][0, 0]))

    def varied(self, length: int, count: int, rng: np.random.Generator, *, members: bool) -> Ints:
        """Each word is a walk under one of many random weightings of the transitions."""
        self.exist(length, members=members)
        transitions, totals = self._dfa.transitions, self._log_totals[members]
        weighting = rng.integers(len(self._log_weights), size=count)
        words, states = np.empty((count, length), np.int64), np.zeros(count, np.int64)
        for position in range(length):
            targets = transitions[states]
            odds = totals[length - position - 1][weighting[:, None], targets]
            odds += self._log_weights[weighting, states] + rng.gumbel(size=odds.shape)
            words[:, position] = letters = odds.argmax(axis=1)
            states = transitions[states, letters]
        return words

    def near_misses(
        self, length: int, count: int, rng: np.random.Generator, *, members: bool
    ) -> Ints:
        """Words one edit away from a varied word with the other label: up to `count` of them."""
        sizes = [n for n in (length - 1, length, length + 1) if n >= 0]
        sizes = [n for n in sizes if self.exist(n, members=not members)]
        found = [np.empty((0, length), np.int64)]
        if not sizes:
            return found[0]
        shares = rng.multinomial(count, [1 / len(sizes)] * len(sizes)).tolist()
        rows = max(1, _CELLS_AT_ONCE // ((length + 2) * max(self._dfa.transitions.shape)))
        for size, share in zip(sizes, shares, strict=True):
            sources = self.varied(size, share, rng, members=not members)
            for start in range(0, share, rows):
                found.append(self._edited(sources[start : start + rows], length, members, rng))
        return np.vstack(found)

    def _edited(self, words: Ints, length: int, members: bool, rng: np.random.Generator) -> Ints:
        """An edit to this length that gives the label. Words with none drop out.

        The state at the end is drawn first: else nearly all edits would lead to the dead state, and
        few would test how a word ends.
        """
        transitions, (count, size) = self._dfa.transitions, words.shape
        rows, before = np.arange(count)[:, None, None], run_table(transitions, words)
        finishes = _finishes(transitions, words)
        if length < size:  # one letter goes
            places = np.arange(size)[:, None]
            ends = finishes[rows, places + 1, before[:, :-1, None]]
        else:  # one is replaced, or inserted
            places = np.arange(length)[:, None]
            ends = finishes[rows, places + (length == size), transitions[before[:, :length]]]
        if not ends.size:
            return np.empty((0, length), np.int64)
        works = (self._dfa.accepting == members)[ends]
        ranks = rng.random((count, len(transitions))).argsort(axis=1)[rows, ends]
        chosen = (works * (1 + ranks + rng.random(ends.shape))).reshape(count, -1).argmax(axis=1)
        place, letter = (each[:, None] for each in np.divmod(chosen, works.shape[2]))
        columns = np.arange(length)
        sources = columns + (size - length) * (columns >= place)
        edited = np.take_along_axis(np.pad(words, ((0, 0), (0, 1))), sources.clip(min=0), axis=1)
        if length >= size:
            edited = np.where(columns == place, letter, edited)
        return np.asarray(edited[works.any(axis=(1, 2))])


def _endings(goals: Bools, count: int) -> Floats:
    """Each weighting aims at one goal in turn, and takes another where that is out of reach."""
    states = np.flatnonzero(goals)
    log_weights = np.tile(np.where(goals, _LAST_RESORT, -np.inf), (count, 1))
    if len(states):
        log_weights[np.arange(count), np.resize(states, count)] = 0
    return log_weights


def _finishes(transitions: Ints, words: Ints) -> Ints:
    """By word, position and state: the state to which the rest of the word leads from there."""
    count, size = words.shape
    table = np.empty((count, size + 1, len(transitions)), np.int64)
    table[:, size] = np.arange(len(transitions))
    for position in reversed(range(size)):
        targets = transitions.T[words[:, position]]
        table[:, position] = np.take_along_axis(table[:, position + 1], targets, axis=1)
    return table


def _weightings(dfa: Dfa, count: int, rng: np.random.Generator) -> Floats:
    """Log-normal weights, scaled so that no component's walks outgrow those of another."""
    transitions = dfa.transitions
    spreads = rng.uniform(0, _WIDEST_SPREAD, (count, 1, 1))
    log_weights = spreads * rng.normal(size=(count, *transitions.shape))
    if max(map(len, shortest_words(dfa.table).values())) > _FAR:
        favoured = np.resize(np.arange(len(dfa)), count)
        log_weights += _PULL * (transitions == favoured[:, None, None])
    component = np.empty(len(dfa), np.int64)
    for number, states in enumerate(components(dfa.table)):
        component[states] = number
    inside = component[transitions] == component[:, None]

    # The growth rate of the walks that stay in a component, from the second half of a long one.
    inner, totals = np.where(inside, log_weights, -np.inf), [np.zeros((count, len(dfa)))]
    for _ in range(2 * _GROWTH_STEPS):
        totals.append(_one_more_letter(totals[-1], transitions, inner))
    half, whole = (np.nan_to_num(each, neginf=0) for each in totals[_GROWTH_STEPS::_GROWTH_STEPS])
    return np.asarray(log_weights - inside * ((whole - half) / _GROWTH_STEPS)[..., None])


def _one_more_letter(log_totals: Floats, transitions: Ints, log_weights: Floats) -> Floats:
    return np.asarray(np.logaddexp.reduce(log_totals[:, transitions] + log_weights, axis=2))
