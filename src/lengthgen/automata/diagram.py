"""An automaton as a file describes it: by name, and perhaps not deterministic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from lengthgen.automata.dfa import Dfa, checked_alphabet
from lengthgen.automata.graph import ABSENT
from lengthgen.automata.moore import Moore, Output
from lengthgen.automata.nfa import Nfa
from lengthgen.core.errors import LengthgenError
from lengthgen.core.typography import EPSILONS
from lengthgen.core.vocabulary import Vocabulary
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
    outputs: Mapping[str, Output | Mapping[str, Output]] | None = None
    """In place of `accepting`: each state's output (Moore), or each of its letters' (Mealy)."""
    description: str | None = None


def letter_of(label: str) -> str | None:
    """`None` for any tool's spelling of the empty word."""
    return None if label.lower() in _EMPTY_WORDS else label


def dfa_of(diagram: Diagram) -> Dfa:
    """Missing transitions reject."""
    if diagram.outputs is not None:
        raise LengthgenError(
            "this machine has `outputs`, and only a language will do here", "give it `accept`"
        )
    letters = _letters_of(diagram)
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


def machine_of(diagram: Diagram) -> Moore:
    """Missing transitions are promises that inputs never take them."""
    letters, outputs = _letters_of(diagram), diagram.outputs or {}
    targets = {(source, letter): target for source, letter, target in diagram.arcs}
    is_free = any(arc.letter is None for arc in diagram.arcs)
    if is_free or len(targets) < len(set(diagram.arcs)) or len(diagram.starts) > 1:
        raise LengthgenError(
            "a machine with `outputs` must be deterministic",
            "give it one start, and each state at most one target for each letter",
        )
    by_letter = {state: row for state, row in outputs.items() if isinstance(row, Mapping)}
    by_state = {state: each for state, each in outputs.items() if isinstance(each, tuple)}
    if by_letter and by_state:
        raise LengthgenError("`outputs` are given for some states, and for the letters of others")
    for state, row in by_letter.items():
        if stray := [letter for letter in row if (state, letter) not in targets]:
            raise LengthgenError(
                f"`{shorten(state)}` has an output for `{shorten(stray[0])}`, but no transition"
            )

    def step(place: tuple[str, Output | None], number: int) -> tuple[str, Output | None] | None:
        state, letter = place[0], letters.tokens[number]
        if (target := targets.get((state, letter))) is None:
            return None
        return target, by_state.get(target, by_letter.get(state, {}).get(letter))

    start = diagram.starts[0], by_state.get(diagram.starts[0])
    machine = Moore.explore(letters, start, step, lambda place: place[1])
    if all(target == ABSENT for target in machine.table[0]):
        raise LengthgenError("no word leads this machine to an output")
    return machine


def _letters_of(diagram: Diagram) -> Vocabulary:
    used = sorted({arc.letter for arc in diagram.arcs if arc.letter is not None})
    letters = checked_alphabet(used if diagram.alphabet is None else diagram.alphabet)
    if outside := [letter for letter in used if letter not in letters]:
        raise LengthgenError(
            f"a transition reads `{shorten(outside[0])}`, which is not in the alphabet",
            f"the alphabet is: {listing(letters.tokens)}",
        )
    return letters
