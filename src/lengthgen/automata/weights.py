"""The distributions of members that an automaton's file names, by weights on its transitions."""

from collections.abc import Mapping

import numpy as np

from lengthgen.automata.diagram import Diagram, Weights
from lengthgen.automata.sampling import WeightedInputs, WordSampler
from lengthgen.core.errors import LengthgenError, located, suggest
from lengthgen.core.vocabulary import Floats, Ints, Vocabulary
from lengthgen.core.wording import listing, shorten

MAX_INPUTS = 32


def weighted_inputs(diagram: Diagram, letters: Vocabulary) -> dict[str, WeightedInputs]:
    """They sample from the automaton as it was written, since minimizing merges its states."""
    if len(diagram.inputs) > MAX_INPUTS:
        raise LengthgenError(f"an automaton may name up to {MAX_INPUTS} inputs")
    ends = (state for arc in diagram.arcs for state in (arc.source, arc.target))
    states = {name: n for n, name in enumerate(dict.fromkeys([*diagram.starts, *ends]))}
    transitions = _transitions(diagram, states, letters)
    accepting = set(diagram.accepting)
    goals = np.array([*(name in accepting for name in states), False])
    inputs = {}
    for name, weights in diagram.inputs.items():
        if not name.isidentifier() or name == "usual":
            raise LengthgenError(
                f"`{shorten(name)}` cannot name inputs", "choose another, of letters and `_`"
            )
        with located(f"the inputs `{name}`"):
            sampler = WordSampler(transitions, goals, _table(weights, states, letters))
        inputs[name] = WeightedInputs(_describe(weights), sampler)
    return inputs


def _transitions(diagram: Diagram, states: Mapping[str, int], letters: Vocabulary) -> Ints:
    dead = len(states)
    table = np.full((dead + 1, len(letters)), dead)
    not_deterministic = LengthgenError(
        "the automaton has weights, but is not deterministic",
        "give it one start state, and one target for each state and letter",
    )
    if len(set(diagram.starts)) > 1:
        raise not_deterministic
    for source, letter, target in dict.fromkeys(diagram.arcs):
        if letter is None or table[states[source], letters[letter]] != dead:
            raise not_deterministic
        table[states[source], letters[letter]] = states[target]
    return table


def _table(weights: Weights, states: Mapping[str, int], letters: Vocabulary) -> Floats:
    """What is not named has the weight 1, and a state's own weights go before a letter's."""
    table = np.ones((len(states) + 1, len(letters)))
    for letter, weight in weights.items():
        if not isinstance(weight, Mapping):
            table[:, _number(letter, letters)] = weight
    for state, row in weights.items():
        if isinstance(row, Mapping):
            if state not in states:
                remedy = suggest(state, states, f"the states are: {listing(states)}")
                raise LengthgenError(f"there is no state `{shorten(state)}`", remedy)
            for letter, weight in row.items():
                table[states[state], _number(letter, letters)] = weight
    return table


def _number(letter: str, letters: Vocabulary) -> int:
    if letter not in letters:
        raise LengthgenError(
            f"`{shorten(letter)}` is not in the alphabet",
            f"the alphabet is: {listing(letters.tokens)}",
        )
    return letters[letter]


def _describe(weights: Weights) -> str:
    parts = []
    for name, value in weights.items():
        if isinstance(value, Mapping):
            parts += [f"`{letter}` {each:g} in state `{name}`" for letter, each in value.items()]
        else:
            parts.append(f"`{name}` {value:g}")
    return shorten(f"members drawn with the weights {', '.join(parts) or '1'}", 200)
