"""How a prompt and its answer are laid out in a model's input."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from lengthgen.core.options import ReadAt
from lengthgen.core.vocabulary import BOS, EOS, SEP, Bools, Ints, Vocabulary

UNSCORED = -1


class Examples(NamedTuple):
    """Token numbers for examples of one length. Short rows are padded with `UNSCORED`."""

    prompts: Ints
    answers: Ints


class Batch(NamedTuple):
    """A model's input, and for each position the token to predict there or `UNSCORED`."""

    tokens: Ints
    targets: Ints

    def sizes(self) -> Ints:
        """For each row, the number of tokens up to the last that is scored."""
        return np.asarray(
            self.targets.shape[1] - (self.targets[:, ::-1] != UNSCORED).argmax(axis=1)
        )

    def rows(self, start: int, stop: int) -> "Batch":
        """Some of the rows, without the columns that only the others need."""
        part = Batch(self.tokens[start:stop], self.targets[start:stop])
        width = part.sizes().max()
        return Batch(part.tokens[:, :width], part.targets[:, :width])


@dataclass(frozen=True)
class Continuation:
    """`<bos> prompt <sep> answer <eos>`: the model writes the answer, token by token."""

    separator: bool = True

    def opening(self, prompts: Ints, vocabulary: Vocabulary) -> Ints:
        marker = [_column(prompts, vocabulary[SEP])] if self.separator else []
        return np.hstack([_column(prompts, vocabulary[BOS]), prompts, *marker])

    def batch(self, examples: Examples, vocabulary: Vocabulary) -> Batch:
        opening = self.opening(examples.prompts, vocabulary)
        ending = np.hstack([examples.answers, _column(opening, vocabulary[EOS])])
        tokens = np.hstack([opening, ending])
        targets = np.hstack([np.full_like(opening, UNSCORED), ending])
        if not (present := tokens != UNSCORED).all():
            targets = left_justified(targets, present)
            tokens = left_justified(np.where(present, tokens, vocabulary[EOS]), present)
        return Batch(tokens[:, :-1], targets[:, 1:])


@dataclass(frozen=True)
class NextToken:
    """The prompt is a whole context, markers and all, and only the next token is scored."""

    def opening(self, prompts: Ints, vocabulary: Vocabulary) -> Ints:
        return prompts

    def batch(self, examples: Examples, vocabulary: Vocabulary) -> Batch:
        unscored = np.full_like(examples.prompts[:, 1:], UNSCORED)
        return Batch(examples.prompts, np.hstack([unscored, examples.answers]))


@dataclass(frozen=True)
class Labels:
    """The model labels the word, or each prefix, at its last letter or at a `<sep>` after it."""

    read_at: ReadAt
    every_prefix: bool

    def opening(self, prompts: Ints, vocabulary: Vocabulary) -> Ints:
        start = _column(prompts, vocabulary[BOS])
        prompts = prompts.clip(min=0)  # nothing is scored in a row's padding, so any token will do
        if self.read_at == "last":
            return np.hstack([start, prompts])
        if not self.every_prefix:
            return np.hstack([start, prompts, _column(prompts, vocabulary[SEP])])
        marked = np.full((len(prompts), 2 * prompts.shape[1] + 1), vocabulary[SEP])
        marked[:, 1::2] = prompts
        return np.hstack([start, marked])

    @property
    def scored_columns(self) -> slice:
        if not self.every_prefix:
            return slice(-1, None)
        return slice(1, None, 2 if self.read_at == "end" else 1)

    @property
    def labelled_prefixes(self) -> slice:
        """Which prefix lengths get a label. The empty prefix has no last letter to carry one."""
        if not self.every_prefix:
            return slice(-1, None)
        return slice(0 if self.read_at == "end" else 1, None)

    def batch(self, examples: Examples, vocabulary: Vocabulary) -> Batch:
        tokens = self.opening(examples.prompts, vocabulary)
        targets = np.full_like(tokens, UNSCORED)
        targets[:, self.scored_columns] = examples.answers
        return Batch(tokens, targets)


Layout: TypeAlias = Continuation | Labels | NextToken


def padded(rows: Sequence[Sequence[int] | Ints]) -> Ints:
    array = np.full((len(rows), max(map(len, rows))), UNSCORED)
    for target, row in zip(array, rows, strict=True):
        target[: len(row)] = row
    return array


def left_justified(rows: Ints, keep: Bools) -> Ints:
    """In each row, the entries to keep and then the others."""
    return np.take_along_axis(rows, np.argsort(~keep, axis=1, kind="stable"), axis=1)


def _column(like: Ints, token: int) -> Ints:
    return np.full((len(like), 1), token)
