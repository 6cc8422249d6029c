"""An automaton as a file describes it: by name, and perhaps not deterministic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from lengthgen.automata.dfa import Dfa, checked_alphabet
from lengthgen.automata.nfa import Nfa
from lengthgen.core.errors import LengthgenError
from lengthgen.core.typography import EPSILONS
from lengthgen.core.wording import listing, shorten

_EMPTY_WORDS = EPSILONS | {"", "λ", "<eps>", "<epsilon>", "@0@", "@_epsilon_symbol_@", "&epsilon;"}

Weights: TypeAlias = Mapping[str, float | Mapping[str, float]]
"""A weight for a letter, or for a state the weights of the letters that leave it."""


class Arc(NamedTuple):
    source: str
    letter: str | None
    """`None` reads nothing."""
    target: str


@dataclass(frozen=True)
class Diagram:
    starts: Sequence[str]
    accepting: Sequence[str]
    arcs: Sequence[Arc]
    alphabet: Sequence[str] | None = None
    """By default, the letters on the arcs."""
    inputs: Mapping[str, Weights] = field(default_factory=dict)
    """Other distributions of members, by name."""


def letter_of(label: str) -> str | None:
    """`None` for any tool's spelling of the empty word."""
    return None if label.lower() in _EMPTY_WORDS else label


def dfa_of(diagram: Diagram) -> Dfa:
    """Missing transitions reject."""
    used = sorted({arc.letter for arc in diagram.arcs if arc.letter is not None})
    letters = checked_alphabet(used if diagram.alphabet is None else diagram.alphabet)
    if outside := [letter for letter in used if letter not in letters]:
        raise LengthgenError(
            f"a transition reads `{shorten(outside[0])}`, which is not in the alphabet",
            f"the alphabet is: {listing(letters.tokens)}",
        )
    nfa = Nfa(len(letters), "give a smaller automaton, such as its minimal DFA")
    ends = (state for arc in diagram.arcs for state in (arc.source, arc.target))
    states = dict.fromkeys([*diagram.starts, *diagram.accepting, *ends])
    numbers = {state: nfa.new_state() for state in states}
    for source, letter, target in dict.fromkeys(diagram.arcs):
        if letter is None:
            nfa.free_moves[numbers[source]].append(numbers[target])
        else:
            nfa.letter_moves[numbers[source]].append((letters[letter], numbers[target]))
    starts = [numbers[state] for state in diagram.starts]
    accepting = {numbers[state] for state in diagram.accepting}
    return Dfa(letters, *nfa.determinize(starts, accepting))
