"""Cutting a column into tokens. All of its cells are cut in one way."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from lengthgen.core.data_options import Tokens
from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.vocabulary import MAX_TOKENS, Vocabulary
from lengthgen.core.wording import shorten
from lengthgen.task.sources.examples.rows import Column, Rows
from lengthgen.task.sources.examples.sequences import NUMBER, Sequences

MAX_TOKENS_IN_A_COLUMN = 200_000_000
SPACE, LINE_END = "␣", "↵"
"""As tokens, where every character is one."""
_CHARACTERS_AT_ONCE = 1_000_000


def vocabulary_of(rows: Rows, column: Column, rule: Tokens | None) -> Vocabulary:
    """Without a rule each character is a token, unless some cell shows that tokens are longer."""
    if rule == "characters" and not column.has_lists:
        column.cells = [re.sub(r"\s", SPACE, cell.replace("\n", LINE_END)) for cell in column.cells]
    elif rule is not None:
        return words_of(rows, column)
    separated, alone = set(column.listed_alone), []
    for cell in column.cells:
        if len(pieces := cell.split()) < 2:
            alone.append(cell)
        elif len(separated) <= MAX_TOKENS:
            separated.update(pieces)
    longer = min((token for token in separated if len(token) > 1), default=None)
    if longer is None:
        return _sorted(rows, column, separated.union(*map("".join, _chunks(alone))))
    _sorted(rows, column, separated)
    unseen = [cell for cell in alone if len(cell) > 1 and cell not in separated]
    # A few of these are rare tokens. Many, or long ones, are words written without their spaces.
    longest = max(map(len, separated)) if len(unseen) < len(column.cells) - len(alone) else 0
    if word := next((cell for cell in unseen if len(cell) > longest), None):
        raise LengthgenError(
            f"{rows.place(column.cells.index(word))}: `{shorten(word)}` could be a word, or one "
            f"token like `{shorten(longer)}` at {place_of_token(rows, column, longer)}",
            "remove stray spaces, or choose with `--tokens words` or `--tokens characters`",
        )
    return _sorted(rows, column, separated.union(filter(None, alone)))


def words_of(rows: Rows, column: Column) -> Vocabulary:
    words: set[str] = set()
    for cell in column.cells:
        words.update(cell.split())
        if len(words) > MAX_TOKENS:
            break
    return _sorted(rows, column, words)


def _sorted(rows: Rows, column: Column, tokens: set[str]) -> Vocabulary:
    if len(tokens) > MAX_TOKENS:
        raise LengthgenError(
            f"the {'prompts' if column is rows.prompts else 'answers'} have more than the limit "
            f"of {MAX_TOKENS:,} distinct tokens",
            "spaces separate tokens; if each character is one, pass `--tokens characters`",
        )
    for token in (ordered := sorted(tokens)):
        try:
            Vocabulary([token])
        except LengthgenError:
            with located(place_of_token(rows, column, token)):
                raise
    return Vocabulary(ordered)


def place_of_token(rows: Rows, column: Column, token: str) -> str:
    holds = (token in (cell.split() if len(token) > 1 else cell) for cell in column.cells)
    return rows.place(next(row for row, found in enumerate(holds) if found))


def _chunks(cells: list[str]) -> Iterator[list[str]]:
    ends = np.fromiter(map(len, cells), np.int64, len(cells)).cumsum() // _CHARACTERS_AT_ONCE
    cuts = [0, *(np.flatnonzero(np.diff(ends)) + 1).tolist(), len(cells)]
    return (cells[start:stop] for start, stop in pairwise(cuts))


def encoded(rows: Rows, cells: list[str], vocabulary: Vocabulary) -> Sequences:
    parts, total = [], 0
    sizes: list[int] = []
    by_character = all(len(token) == 1 for token in vocabulary.tokens)
    for chunk in _chunks(cells):
        joined: Sequence[str]
        if by_character:
            words = ["".join(cell.split()) for cell in chunk]
            joined, own_sizes = "".join(words), list(map(len, words))
        else:
            own_sizes = [len(cell.split()) for cell in chunk]
            joined = list(chain.from_iterable(map(str.split, chunk)))
        if (total := total + len(joined)) > MAX_TOKENS_IN_A_COLUMN:
            raise LengthgenError(
                f"the prompts or the answers pass the limit of {MAX_TOKENS_IN_A_COLUMN:,} tokens"
            )
        try:
            parts.append(vocabulary.encode(joined).astype(NUMBER))
        except LengthgenError:
            for row, cell in enumerate(chunk, start=len(sizes)):
                with located(rows.place(row)):
                    vocabulary.encode(vocabulary.split(cell))
            raise
        sizes += own_sizes
    return Sequences(vocabulary, np.concatenate(parts), np.array(sizes, np.int64))
