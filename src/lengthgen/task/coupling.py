"""Position numbers for tasks whose answer follows the prompt place by place (Cho et al., 2024).

No number depends on a later token, or passes the token's own column.
"""

from collections.abc import Callable, Iterable, Sequence
from operator import index
from typing import Any

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.user_code import blaming, error_at
from lengthgen.core.vocabulary import BOS, SEP, Ints, Vocabulary


def forwards(vocabulary: Vocabulary, *operators: str) -> Callable[[Ints], Ints]:
    """Each part counts up from its marker: `<bos> a b c <sep> a b c` gets 0 1 2 3 0 1 2 3."""
    markers = vocabulary.encode([BOS, *operators, SEP])
    return lambda tokens: np.arange(tokens.shape[1]) - _latest(tokens, markers)


def backwards(vocabulary: Vocabulary, *operators: str) -> Callable[[Ints], Ints]:
    """The answer counts down: `<bos> a b c <sep> c b a` gets 0 1 2 3 4 3 2 1.

    An operator ends an operand as `<sep>` does, and the next operand starts again at 1.
    """
    start, separator = vocabulary[BOS], vocabulary[SEP]
    markers = vocabulary.encode([BOS, *operators, SEP])

    def numbers(tokens: Ints) -> Ints:
        columns, latest = np.arange(tokens.shape[1]), _latest(tokens, markers)
        earlier = np.pad(latest[:, :-1], ((0, 0), (1, 0)))
        upwards = np.where(tokens == start, 0, columns - earlier)
        in_answer = np.take_along_axis(tokens, latest, 1) == separator
        downwards = np.take_along_axis(upwards, latest, 1) - (columns - latest)
        return np.where(in_answer, downwards.clip(min=0), upwards)

    return numbers


def row_by_row(
    function: Callable[[list[Any]], Iterable[int]], values: Sequence[object]
) -> Callable[[Ints], Ints]:
    """A user's function, which knows the token with each id by its entry in `values`."""

    def numbers_of(row: list[int]) -> list[int]:
        with blaming(function, "numbering positions"):
            found = list(map(index, function([values[token] for token in row])))
            if len(found) != len(row) or not all(0 <= n <= at for at, n in enumerate(found)):
                raise LengthgenError(
                    "`position_numbers` must give each token a number from 0 to its own place",
                    "the first token is `<bos>`, at place 0",
                )
        return found

    def numbers(tokens: Ints) -> Ints:
        rows = tokens.tolist()
        found = list(map(numbers_of, rows))
        half = (tokens.shape[1] + 1) // 2
        if rows and numbers_of(rows[0][:half]) != found[0][:half]:
            raise error_at(function, "`position_numbers` looks at later tokens, and so leaks them")
        return np.array(found, np.int64).reshape(tokens.shape)

    return numbers


def _latest(tokens: Ints, markers: Ints) -> Ints:
    """For each token, the column of the last marker up to it, or 0."""
    marked = (tokens[..., None] == markers).any(axis=-1)
    return np.maximum.accumulate(marked * np.arange(tokens.shape[1]), axis=1)
