"""Cutting prompts and answers into tokens. A whole column is cut in one way."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.vocabulary import MAX_TOKENS, Ints, Vocabulary
from lengthgen.core.wording import shorten
from lengthgen.task.formats.language import ACCEPT, REJECT
from lengthgen.task.layout import UNSCORED
from lengthgen.task.sources.examples.rows import ACCEPTS, Column, Rows

Kind: TypeAlias = Literal["language", "classes", "sequences"]

MAX_TOKENS_IN_A_COLUMN = 200_000_000
NUMBER = np.dtype("<u2")
_CHARACTERS_AT_ONCE = 1_000_000
_MOST_CLASS_NAMES = 16
_ONLY_FOR_A_LANGUAGE = frozenset([ACCEPT, REJECT, "true", "false"])
_MISSING = frozenset(["nan", "n/a", "na", "<na>", "null"])
_ZEROS, _MINUS_ONES = frozenset(["0", "0.0"]), frozenset(["-1", "-1.0"])
_SIGNS = frozenset("+-\u2212\u2013")
_ITEM = r"""(?:-?[\d.]++|'[^' ]++'|"[^" ]++")"""
_PRINTED_LIST = re.compile(rf"\[ *+{_ITEM}(?:,? ++{_ITEM})++\]|(?:[^ ,]++, ++)++[^ ,]++")


@dataclass(frozen=True)
class Sequences:
    """Rows of token numbers, laid end to end."""

    vocabulary: Vocabulary
    numbers: NDArray[np.uint16]
    sizes: Ints

    @cached_property
    def starts(self) -> Ints:
        return np.append(0, self.sizes.cumsum())

    def __getitem__(self, row: int) -> NDArray[np.uint16]:
        return self.numbers[self.starts[row] : self.starts[row + 1]]

    def as_bytes(self, rows: Ints) -> Iterator[bytes]:
        view = self.numbers.data
        spans = zip(self.starts[rows].tolist(), self.starts[rows + 1].tolist(), strict=True)
        return (view[start:stop].tobytes() for start, stop in spans)

    def only(self, rows: Ints) -> "Sequences":
        numbers = np.frombuffer(b"".join(self.as_bytes(rows)), NUMBER)
        return Sequences(self.vocabulary, numbers, self.sizes[rows])

    def padded(self, rows: Ints) -> Ints:
        columns = np.arange(self.sizes[rows].max())
        used = columns < self.sizes[rows, None]
        array = np.full(used.shape, UNSCORED)
        array[used] = self.numbers[(self.starts[rows, None] + columns)[used]]
        return array

    def spell(self, row: int) -> str:
        return shorten(self.vocabulary.spell(self[row][:100].tolist()))


class Tokenized(NamedTuple):
    kind: Kind
    prompts: Sequences
    answers: Sequences


def tokenized(rows: Rows, alphabet: Sequence[str] | None) -> Tokenized:
    if not rows.prompts.cells:
        raise LengthgenError(
            "there are no examples",
            "write one a line, as `+,word` or under a header `prompt,answer`",
        )
    for column in () if alphabet else (rows.prompts, rows.answers):
        _refuse_printed_lists(rows, column)
    letters = Vocabulary(alphabet) if alphabet else _vocabulary(rows, rows.prompts)
    if not len(letters):
        raise LengthgenError("the examples have no letters", "name some with `--alphabet`")
    prompts = _encoded(rows, rows.prompts.cells, letters)

    cells, distinct = rows.answers.cells, set(rows.answers.cells)
    if _is_language(distinct, rows.labelled):
        verdicts = {cell: ACCEPT if ACCEPTS[cell.lower()] else REJECT for cell in distinct}
        labels = _encoded(rows, [verdicts[cell] for cell in cells], Vocabulary([REJECT, ACCEPT]))
        return Tokenized("language", prompts, labels)
    in_words = any(len(letter) > 1 for letter in letters.tokens)
    if rows.labelled or in_words or _are_class_names(distinct, letters):
        vocabulary = _checked(rows, rows.answers, _pieces(distinct))
    else:
        vocabulary = _vocabulary(rows, rows.answers)
    answers = _encoded(rows, cells, vocabulary)
    if (answers.sizes != 1).any():
        return Tokenized("sequences", prompts, answers)
    _require_distinct_classes(
        rows, {*vocabulary.tokens} - {*letters.tokens, *rows.answers.listed_alone}
    )
    return Tokenized("classes", prompts, answers)


def _refuse_printed_lists(rows: Rows, column: Column) -> None:
    """Cut at its spaces, `[3, 1, 2]` would give the tokens `[3,` and `1,` and `2]`."""
    spaced = (cell for cell in column.cells if " " in cell)
    if column.has_lists or not (first := next(spaced, None)):
        return
    if all(map(_PRINTED_LIST.fullmatch, chain([first], spaced))):
        raise LengthgenError(
            f"{rows.place(column.cells.index(first))}: `{shorten(first)}` looks like a printed "
            "list, whose punctuation would become part of its tokens",
            "separate tokens with spaces alone, or save the lists as JSON Lines",
        )


def _is_language(answers: set[str], labelled: bool) -> bool:
    if len(answers) > 4 * len(ACCEPTS):
        return False
    others = answers - _ZEROS
    if others != answers and (others & _MINUS_ONES or (others - {"+"} and others <= _SIGNS)):
        return False  # the sign of a number, of which zero is a class of its own
    known = ACCEPTS.keys() if labelled else _ONLY_FOR_A_LANGUAGE
    return all(answer.lower() in known for answer in answers)


def _are_class_names(answers: set[str], letters: Vocabulary) -> bool:
    """Like `even` and `odd`: a few words, which are not made of the prompts' letters."""
    return len(answers) <= _MOST_CLASS_NAMES and all(
        answer[:1].isalpha() and len(answer.split()) == 1 and not set(answer) <= set(letters.tokens)
        for answer in answers
    )


def _require_distinct_classes(rows: Rows, classes: set[str]) -> None:
    spellings: dict[str, str] = {}
    for name in sorted(classes):
        plain = unicodedata.normalize("NFKC", name).casefold().removesuffix(".")
        if plain in _MISSING:
            raise LengthgenError(
                f"{_place_of(rows, rows.answers, name)}: `{name}` could be a class, or a missing "
                "answer",
                "remove its rows, or rename the class",
            )
        if len(name) > 1 and (other := spellings.setdefault(plain, name)) != name:
            one, two = (
                f"`{shorten(n)}` at {_place_of(rows, rows.answers, n)}" for n in (other, name)
            )
            raise LengthgenError(
                f"{one} and {two} could be one class or two", "spell them alike, or rename one"
            )


def _vocabulary(rows: Rows, column: Column) -> Vocabulary:
    """Each character is a token, unless some cell shows that tokens are longer."""
    separated, alone = set(column.listed_alone), []
    for cell in column.cells:
        if len(pieces := cell.split()) < 2:
            alone.append(cell)
        elif len(separated) <= MAX_TOKENS:
            separated.update(pieces)
    longer = min((token for token in separated if len(token) > 1), default=None)
    if longer is None:
        return _checked(rows, column, separated.union(*map("".join, _chunks(alone))))
    _checked(rows, column, separated)
    unseen = [cell for cell in alone if len(cell) > 1 and cell not in separated]
    # A few of these are rare tokens. Many, or long ones, are words written without their spaces.
    longest = max(map(len, separated)) if len(unseen) < len(column.cells) - len(alone) else 0
    if word := next((cell for cell in unseen if len(cell) > longest), None):
        raise LengthgenError(
            f"{rows.place(column.cells.index(word))}: `{shorten(word)}` could be a word, or one "
            f"token like `{shorten(longer)}` at {_place_of(rows, column, longer)}",
            "remove stray spaces, or name the tokens with `--alphabet` or in lists of JSON Lines",
        )
    return _checked(rows, column, separated.union(filter(None, alone)))


def _pieces(cells: Iterable[str]) -> set[str]:
    pieces: set[str] = set()
    for cell in cells:
        pieces.update(cell.split())
        if len(pieces) > MAX_TOKENS:
            break
    return pieces


def _checked(rows: Rows, column: Column, tokens: set[str]) -> Vocabulary:
    if len(tokens) > MAX_TOKENS:
        raise LengthgenError(
            f"the {'prompts' if column is rows.prompts else 'answers'} have more than the limit "
            f"of {MAX_TOKENS:,} distinct tokens",
            "spaces separate tokens: put one between all digits or letters, or between none",
        )
    for token in (ordered := sorted(tokens)):
        try:
            Vocabulary([token])
        except LengthgenError:
            with located(_place_of(rows, column, token)):
                raise
    return Vocabulary(ordered)


def _place_of(rows: Rows, column: Column, token: str) -> str:
    holds = (token in (cell.split() if len(token) > 1 else cell) for cell in column.cells)
    return rows.place(next(row for row, found in enumerate(holds) if found))


def _chunks(cells: list[str]) -> Iterator[list[str]]:
    ends = np.fromiter(map(len, cells), np.int64, len(cells)).cumsum() // _CHARACTERS_AT_ONCE
    cuts = [0, *(np.flatnonzero(np.diff(ends)) + 1).tolist(), len(cells)]
    return (cells[start:stop] for start, stop in pairwise(cuts))


def _encoded(rows: Rows, cells: list[str], vocabulary: Vocabulary) -> Sequences:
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
