"""What a model must compute, for each way to lay out a machine's inputs and outputs."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from lengthgen.automata.dfa import Labelling
from lengthgen.automata.graph import ABSENT, Table
from lengthgen.automata.moore import Moore, Output, reachable
from lengthgen.core.vocabulary import EOS, SEP, Vocabulary

_Place: TypeAlias = int | Output
"""A state of the machine, or what is left to write of an answer."""


def label_of(output: Output) -> str:
    """One token for an output of any number of them."""
    if len(output) == 1:
        return output[0]
    return "(" + ",".join(each.replace("\\", "\\\\").replace(",", "\\,") for each in output) + ")"


def labelled(machine: Moore) -> Labelling:
    """A label for the word, or for each prefix."""
    labels = [None if output is None else label_of(output) for output in machine.outputs]
    return _labelling(machine.alphabet, machine.table, labels)


def answered(machine: Moore, *, whole: bool = True) -> Labelling:
    """`word <sep> answer <eos>`. Unless the outputs are `whole`, they only begin the answers."""
    ending = (EOS,) if whole else ()
    written = (token for output in machine.outputs for token in output or ())
    alphabet = _extended(machine.alphabet, [SEP, *written])

    def step(place: _Place, letter: int) -> _Place | None:
        token = alphabet.tokens[letter]
        if isinstance(place, tuple):
            return place[1:] if len(place) > 1 and token == place[0] else None
        if token == SEP:
            return None if (output := machine.outputs[place]) is None else output + ending
        return _target(machine, place, letter)

    start: _Place = 0
    table, places = reachable(len(alphabet), start, step, most=None)
    labels = [place[0] if isinstance(place, tuple) and place else None for place in places]
    return _labelling(alphabet, table, labels)


def fed_back(machine: Moore) -> Labelling:
    """After each letter comes its output, which only the right one can be."""
    labels = labelled(machine).labels
    alphabet = _extended(machine.alphabet, filter(None, labels))

    def step(place: tuple[int, bool], letter: int) -> tuple[int, bool] | None:
        state, is_due = place
        if is_due:
            return (state, False) if alphabet.tokens[letter] == labels[state] else None
        target = _target(machine, state, letter)
        return None if target is None else (target, labels[target] is not None)

    table, places = reachable(len(alphabet), (0, False), step, most=None)
    return _labelling(alphabet, table, [labels[state] if due else None for state, due in places])


def _target(machine: Moore, state: int, letter: int) -> int | None:
    if letter >= len(machine.alphabet) or machine.table[state][letter] == ABSENT:
        return None
    return machine.table[state][letter]


def _extended(alphabet: Vocabulary, tokens: Iterable[str]) -> Vocabulary:
    return Vocabulary(dict.fromkeys([*alphabet.tokens, *tokens]))


def _labelling(alphabet: Vocabulary, table: Table, labels: Sequence[str | None]) -> Labelling:
    names = dict.fromkeys(filter(None, labels))
    return Labelling(alphabet, table, labels, {name: frozenset([name]) for name in names})
