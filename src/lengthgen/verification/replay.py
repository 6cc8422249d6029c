"""What each side really says of a word, found without the normal form or a solver."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import compress

import numpy as np

from lengthgen.automata.dfa import Dfa
from lengthgen.core.budget import Budget
from lengthgen.core.errors import LengthgenError
from lengthgen.crasp import Program
from lengthgen.crasp.interpreter import outputs
from lengthgen.results.programs import Answer, Runs
from lengthgen.verification.outcome import length_of
from lengthgen.verification.pieces import final_values
from lengthgen.verification.question import Relation, Side

_MOST_VALUES_SPELT_OUT = 50_000_000


def answer(side: Side, word: Runs, budget: Budget) -> Answer:
    if isinstance(side, Dfa):
        return _dfa_accepts(side, word)
    values = _program_values(side, word, budget)
    if side.kind == "next-token":
        return tuple(sorted(compress(side.predicted, values)))
    return bool(values[0]) if side.kind == "language" else int(values[0])


def refutes(relation: Relation, left: Answer, right: Answer) -> bool:
    if relation == "equal":
        return left != right
    if isinstance(left, tuple) and isinstance(right, tuple):
        return not set(left) <= set(right)
    return bool(left) and not right


def _program_values(program: Program, word: Runs, budget: Budget) -> Sequence[int]:
    if length_of(word) * len(program.steps) <= _MOST_VALUES_SPELT_OUT:
        letters = program.alphabet.encode([letter for letter, _ in word], allow_foreign=True)
        spelt = np.repeat(letters, [count for _, count in word])
        with suppress(LengthgenError):  # its counts could pass 64 bits
            return list(outputs(program, spelt[None])[0, -1])
    return final_values(program, word, budget)


def _dfa_accepts(dfa: Dfa, word: Runs) -> bool:
    state = 0
    for letter, count in word:
        seen_at: dict[int, int] = {}
        while count:
            if state in seen_at:
                count %= seen_at[state] - count
                seen_at.clear()
                continue
            seen_at[state] = count
            state = dfa.table[state][dfa.alphabet[letter]]
            count -= 1
    return bool(dfa.accepting[state])
