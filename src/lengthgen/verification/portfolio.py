"""Takes turns among the methods, with growing effort, until one settles the question."""

from collections.abc import Sequence

import numpy as np

from lengthgen.automata.dfa import Dfa
from lengthgen.crasp.interpreter import outputs
from lengthgen.verification.alphabets import letters_of, reconcile
from lengthgen.verification.automaton import AutomatonSearch
from lengthgen.verification.clock import Clock, OutOfTimeError
from lengthgen.verification.outcome import Outcome
from lengthgen.verification.question import Question, Relation, Side


def compare(
    left: Side,
    right: Side,
    *,
    seconds: float,
    relation: Relation = "equal",
    letters: Sequence[str] | None = None,
    empty_word: bool = True,
    shorten: bool = True,
) -> Outcome:
    """Compare two programs or automata on all words over `letters`, by default their own.

    `empty_word=False` leaves that word out. With `shorten=False`, any witness will do.
    """
    clock = Clock(seconds)
    letters = reconcile([letters_of(left), letters_of(right)], letters)
    question = Question(left, right, relation, letters)
    first, second = (
        bool(
            side.accepting[0]
            if isinstance(side, Dfa)
            else outputs(side, np.zeros((1, 0), int)).any()
        )
        for side in (left, right)
    )
    if empty_word and first != second and (first or relation == "equal"):
        return Outcome("different", "short-words", (), (first, second), shortest=True)
    search = AutomatonSearch(question)
    try:
        if witness := search.advance(10**9, clock):
            return Outcome("different", "automaton", witness, shortest=True)
    except OutOfTimeError:
        pass
    if search.exhausted:
        return Outcome("equivalent", "automaton")
    return Outcome("unknown", "none", agree_below=search.agree_below)
