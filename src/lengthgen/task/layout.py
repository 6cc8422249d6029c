"""How a prompt and its answer are laid out in a model's input."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from lengthgen.core.options import ReadAt
from lengthgen.core.vocabulary import BOS, EOS, SEP, Ints, Vocabulary

UNSCORED = -1


class Examples(NamedTuple):
    """Token numbers for prompts of one length. Short answers are padded with `UNSCORED`."""

    prompts: Ints
    answers: Ints


class Batch(NamedTuple):
    """A model's input, and for each position the token to predict there or `UNSCORED`."""

    tokens: Ints
    targets: Ints

    def rows(self, start: int, stop: int) -> "Batch":
        return Batch(self.tokens[start:stop], self.targets[start:stop])


@dataclass(frozen=True)
class Continuation:
    """`<bos> prompt <sep> answer <eos>`: the model writes the answer, token by token."""

    separator: bool = True

    def opening(self, prompts: Ints, vocabulary: Vocabulary) -> Ints:
        marker = [_column(prompts, vocabulary[SEP])] if self.separator else []
        return np.hstack([_column(prompts, vocabulary[BOS]), prompts, *marker])

    def batch(self, examples: Examples, vocabulary: Vocabulary) -> Batch:
        opening, answers = self.opening(examples.prompts, vocabulary), examples.answers
        tokens = np.hstack([opening, np.where(answers == UNSCORED, vocabulary[EOS], answers)])
        ended = np.hstack([answers, _column(answers, UNSCORED)])
        ended[np.arange(len(ended)), (answers != UNSCORED).sum(axis=1)] = vocabulary[EOS]
        return Batch(tokens, np.hstack([np.full_like(opening[:, 1:], UNSCORED), ended]))


@dataclass(frozen=True)
class Labels:
    """The model labels the word, or each prefix, at its last letter or at a `<sep>` after it."""

    read_at: ReadAt
    every_prefix: bool

    def opening(self, prompts: Ints, vocabulary: Vocabulary) -> Ints:
        start = _column(prompts, vocabulary[BOS])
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


Layout: TypeAlias = Continuation | Labels


def _column(like: Ints, token: int) -> Ints:
    return np.full((len(like), 1), token)
