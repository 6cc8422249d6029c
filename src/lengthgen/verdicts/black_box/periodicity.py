"""Along one long run of a letter, the answer of any C-RASP program becomes periodic."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from lengthgen.task.black_box.function import Function

_ENDS = np.geomspace(16, 16_000, 9).astype(int)
"""Of the ranges of lengths, in each of which the answer must change."""
_PROBES, _STRETCH, _MOSTLY = 8, 1.015, 0.7
_MOST_LETTERS = 4


@lru_cache(maxsize=2)
def slowing_changes(function: Function) -> str | None:
    """A witness, if the answer goes on changing, but ever more rarely, as a logarithm does."""
    for letter in range(0 if function.is_finite else min(len(function.alphabet), _MOST_LETTERS)):
        is_drawn = not function.draws.avoids((letter,) * int(_ENDS[0]))
        if is_drawn and all(_changes_rarely(function, letter, *ends) for ends in pairwise(_ENDS)):
            return (
                f"On runs of `{function.alphabet.tokens[letter]}`, the first token or the length "
                f"of the answer changes in each of {len(_ENDS) - 1} ranges of lengths from "
                f"{_ENDS[0]} to {_ENDS[-1]:,}, and stays the same for ever longer in between."
            )
    return None


def _changes_rarely(function: Function, letter: int, low: int, high: int) -> bool:
    def seen(length: int) -> object:
        (answer,) = function([(letter,) * length])
        return answer and (answer[0], len(answer))

    lengths = np.linspace(low, high, _PROBES).astype(int).tolist()
    answers = list(map(seen, lengths))
    if None in answers or len(set(answers)) == 1:
        return False
    steady = [
        seen(n) == seen(n + 1) == seen(int(n * _STRETCH)) == seen(int(n * _STRETCH**0.3))
        for n in lengths
    ]
    return bool(np.mean(steady) >= _MOSTLY)
