"""Labelled words, from a file of `+,word` and `-,word` lines or from Python."""

import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.files import MEGABYTE, read_lines
from lengthgen.core.vocabulary import EMPTY_WORD, Vocabulary, Word, split_alphabet
from lengthgen.core.wording import shorten
from lengthgen.synthesis.sample import Labelled, Letters

MAX_EXAMPLES_BYTES = 10 * MEGABYTE
MAX_LETTERS = 128

_LABELS = {
    **dict.fromkeys(["+", "1", "+1", "true", "accept"], True),
    **dict.fromkeys(["-", "\u2212", "\u2013", "0", "-1", "false", "reject"], False),
}
_HEADINGS = ("label", "class", "sign", "accepted")
_SEPARATORS = ",;\t"


class Placed(NamedTuple):
    place: str
    word: Word
    label: bool


def example_lines(path: str | os.PathLike[str]) -> list[tuple[str, str]]:
    """The lines that are neither blank nor comments, each after its place."""
    lines = read_lines(path, max_bytes=MAX_EXAMPLES_BYTES)
    return [(place, line) for place, line in lines if not line.startswith(("#", "//"))]


def read_labelled(path: str | os.PathLike[str]) -> Iterator[Placed]:
    for number, (place, line) in enumerate(example_lines(path)):
        with located(place):
            label, word, *rest = *_cells(line), ""
            if not any([label, word, *rest]) or (number == 0 and label.lower() in _HEADINGS):
                continue
            if label.lower() not in _LABELS:
                remedy = "write `+,word` or `-,word`, and start a comment with `#`"
                if "->" in line:
                    remedy = "for next-token examples, add `--raspl`"
                raise LengthgenError(f"`{shorten(line)}` does not start with a label", remedy)
            if any(rest):
                raise LengthgenError(
                    f"`{shorten(line)}` has more than a label and a word",
                    "separate tokens with spaces, and put a word that has a comma in double quotes",
                )
            yield Placed(place, word, _LABELS[label.lower()])


def _cells(line: str) -> list[str]:
    separator = next((character for character in line if character in _SEPARATORS), ",")
    if '"' not in line:  # the csv module has a limit on the length of a cell
        return [cell.strip() for cell in line.split(separator)]
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise LengthgenError(f"this is not a line of CSV: {error}") from None
    return [cell.strip() for cell in cells]


def from_pairs(pairs: Iterable[Any]) -> Iterator[Placed]:
    for number, pair in enumerate(pairs, start=1):
        match pair:
            case (str() | [*_] as word, bool() | np.bool_() | 0 | 1 as label):
                yield Placed(f"example {number}", word, bool(label))
            case _:
                raise LengthgenError(
                    f"example {number} is {shorten(repr(pair))}, not a word and True or False",
                    "for next-token examples, pass `raspl=True`",
                )


def encoded(examples: Sequence[Placed], alphabet: Word | None) -> tuple[Vocabulary, Labelled]:
    """The alphabet, by default that of the words, and the label of each distinct word."""
    if not examples:
        raise LengthgenError("there are no examples", "write one a line, as `+,word` or `-,word`")
    letters = _alphabet_of(examples) if alphabet is None else split_alphabet(alphabet)
    if not letters:
        raise LengthgenError("the examples have no letters", "name some with `--alphabet`")
    vocabulary = Vocabulary(letters, limit=MAX_LETTERS)
    first: dict[Letters, Placed] = {}
    for example in examples:
        with located(example.place):
            word = tuple(vocabulary.encode(vocabulary.split(example.word)).tolist())
        earlier = first.setdefault(word, example)
        if earlier.label != example.label:
            yes, no = (earlier, example) if earlier.label else (example, earlier)
            raise LengthgenError(
                f"`{shorten(vocabulary.spell(word))}` is labelled `+` at {yes.place} "
                f"and `-` at {no.place}",
                "no program can fit both: correct or remove one",
            )
    return vocabulary, {word: example.label for word, example in first.items()}


def _alphabet_of(examples: Sequence[Placed]) -> list[str]:
    """Each character is a letter, unless some word shows that tokens are longer."""
    pieces = [each.word.split() if isinstance(each.word, str) else each.word for each in examples]
    separated = {
        str(token): each.place
        for each, tokens in zip(examples, pieces, strict=True)
        if len(tokens) > 1 or not isinstance(each.word, str)
        for token in tokens
    }
    longer = next((token for token in separated if len(token) > 1), None)
    letters: set[str] = set()
    for example, tokens in zip(examples, pieces, strict=True):
        if list(tokens) == [EMPTY_WORD]:
            continue
        found = set(tokens) if longer else set("".join(map(str, tokens)))
        with located(example.place):
            letters.update(Vocabulary(found - letters).tokens)
            if longer and tokens and len(word := tokens[0]) > 1 and word not in separated:
                raise LengthgenError(
                    f"`{shorten(word)}` could be a word, or one token like `{shorten(longer)}` "
                    f"at {separated[longer]}",
                    "remove stray spaces, or name the tokens with `--alphabet`",
                )
    return sorted(letters)
