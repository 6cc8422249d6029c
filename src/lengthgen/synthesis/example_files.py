"""Labelled words, from a file of examples or from Python."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.files import MEGABYTE, read_lines
from lengthgen.core.vocabulary import Ints, Word, split_alphabet
from lengthgen.core.wording import shorten
from lengthgen.results.data_spec import DataSpec
from lengthgen.synthesis.sample import Labelled
from lengthgen.task.sources.examples.dataset import Dataset, dataset_of
from lengthgen.task.sources.examples.reading import read_examples
from lengthgen.task.sources.examples.rows import ACCEPTS, COMMENT_SIGNS, Rows

MAX_EXAMPLES_BYTES = 10 * MEGABYTE
MAX_LETTERS = 128


def example_lines(path: str | os.PathLike[str]) -> list[tuple[str, str]]:
    """The lines that are neither blank nor comments, each after its place."""
    lines = read_lines(path, max_bytes=MAX_EXAMPLES_BYTES)
    return [(place, line) for place, line in lines if not line.startswith(COMMENT_SIGNS)]


def two_classes(
    examples: str | os.PathLike[str] | Iterable[Any],
    alphabet: Word | None,
    options: DataSpec | None = None,
) -> Dataset:
    """All the examples, of whatever split. `Out` stands for their `accepting_class`."""
    if isinstance(examples, str | os.PathLike):
        rows = read_examples(Path(examples), options or DataSpec(), MAX_EXAMPLES_BYTES).rows
    else:
        rows = _from_pairs(examples)
    written, labels = rows.answers.cells, dict.fromkeys(rows.answers.cells)
    if all(label.lower() in ACCEPTS for label in labels):  # then `0`, `-` and `-1` are one class
        rows.answers.cells = ["+" if ACCEPTS[each.lower()] else "-" for each in rows.answers.cells]
    rows.labelled = True
    data = dataset_of(rows, None if alphabet is None else split_alphabet(alphabet), options)
    if data.accepting_class is None:
        odd = next(label for label in labels if label.lower() not in ACCEPTS)
        raise LengthgenError(
            f"{rows.place(written.index(odd))}: the answer `{shorten(odd)}` neither accepts nor "
            "rejects, nor is it one of two classes",
            "`learn` takes labels such as `+` and `-`; for next-token examples, add `--raspl`",
        )
    return data


def words_in(data: Dataset, rows: Ints) -> Labelled:
    words = (tuple(data.prompts[row].tolist()) for row in rows)
    return dict(zip(words, data.accepted(rows).tolist(), strict=True))


def _from_pairs(pairs: Iterable[Any]) -> Rows:
    rows = Rows(["example "])
    for number, pair in enumerate(pairs, start=1):
        match pair:
            case (str() | [*_] as word, bool() | np.bool_() | 0 | 1 as label):
                with located(f"example {number}"):
                    tokens = word if isinstance(word, str) else list(map(str, word))
                    rows.add(number, tokens, "+" if label else "-")
            case _:
                raise LengthgenError(
                    f"example {number} is {shorten(repr(pair))}, not a word and True or False",
                    "for next-token examples, pass `raspl=True`",
                )
    return rows
