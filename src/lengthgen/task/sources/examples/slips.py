"""Rows and tokens that would turn a file into another task than its author meant."""

import unicodedata

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.framing import OWN_LETTERS_OF_A_TITLE
from lengthgen.core.wording import shorten
from lengthgen.task.sources.examples.cutting import place_of_token
from lengthgen.task.sources.examples.rows import Column, Rows
from lengthgen.task.sources.examples.sequences import Sequences

_CAPITAL_EPSILON = "\u0395"
_DASHES = "-\u2013\u2014\u2212 "
_FOOTERS = frozenset(["total", "totals", "sum", "average", "mean"])
_MOST_NOTES, _ROWS_FOR_EACH_NOTE, _RARE = 3, 4, 100
_ENOUGH_ROWS, _SHORTEST_WORD, _UNCUT_SHARE = 20, 4, 1 / 3


def refuse_lookalikes(rows: Rows, column: Column, side: Sequences) -> None:
    """What capitalizing a sheet, or typing with an East Asian keyboard, leaves behind."""
    tokens, remedy = side.vocabulary.tokens, "retype it; if it is meant, pass `--tokens words`"
    if all(len(token) == 1 for token in tokens):
        remedy = "retype it; if it is meant, pass `--tokens characters`"
    if _CAPITAL_EPSILON in side.vocabulary:
        alone = column.cells.count(_CAPITAL_EPSILON)
        if alone == side.counts()[side.vocabulary[_CAPITAL_EPSILON]]:
            raise LengthgenError(
                f"{place_of_token(rows, column, _CAPITAL_EPSILON)}: a capital Greek epsilon could "
                "be a token, or `ε`, the empty word",
                remedy,
            )
    if not any(token.isascii() and token.isalnum() for token in tokens):
        return
    for token in tokens:
        if any(unicodedata.east_asian_width(each) == "F" and each.isalnum() for each in token):
            raise LengthgenError(
                f"{place_of_token(rows, column, token)}: `{shorten(token)}` is in full-width "
                f"characters, and so another token than `{unicodedata.normalize('NFKC', token)}`",
                remedy,
            )


def refuse_notes(rows: Rows, prompts: Sequences) -> None:
    """A row of totals or of units is spelt in letters that no other row has."""
    counts = prompts.counts()
    owners: dict[int, int | None] = {}
    for found, tokens in prompts.occurrences(counts <= _RARE):
        for row, token in zip(found.tolist(), tokens.tolist(), strict=True):
            owners[token] = row if owners.get(token, row) == row else None
    odd_rows = {row for row in owners.values() if row is not None}
    if len(odd_rows) > min(_MOST_NOTES, len(rows) // _ROWS_FOR_EACH_NOTE):
        return
    for row in sorted(odd_rows):
        others = (
            token for n, token in enumerate(prompts.vocabulary.tokens) if owners.get(n) != row
        )
        prompt = rows.prompts.cells[row]
        letters = set(prompt) - {" "}
        own = letters.difference(*others)
        is_foreign = len(own) >= OWN_LETTERS_OF_A_TITLE and 2 * len(own) > len(letters)
        if is_foreign or not prompt.strip(_DASHES) or prompt.casefold().strip(":") in _FOOTERS:
            raise LengthgenError(
                f"{rows.place(row)}: `{shorten(prompt)}` is unlike every other prompt, as a note "
                "or a row of totals is",
                "remove the row; if it is an example, name its tokens with `--alphabet`",
            )


def refuse_uncut_words(rows: Rows, side: Sequences, flag: str) -> None:
    """In `Reverse this: xzzy`, the part that varies would be one token, new in many a row."""
    sizes = np.array([len(token) for token in side.vocabulary.tokens], np.int64)
    if len(rows) < _ENOUGH_ROWS or sizes.max(initial=0) < _SHORTEST_WORD:
        return
    once = (side.counts() == 1) & (sizes >= _SHORTEST_WORD)
    if (found := side.rows_with(once)).sum() > _UNCUT_SHARE * len(rows):
        row = int(found.argmax())
        token = side.vocabulary.tokens[next(n for n in side[row] if once[n])]
        raise LengthgenError(
            f"{rows.place(row)}: `{shorten(token)}` would be one token, and {found.sum():,} of the "
            f"{len(rows):,} rows have such a token that no other row has",
            f"choose with `{flag} characters` or `{flag} words`",
        )
