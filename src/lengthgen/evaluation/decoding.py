"""A model's answers."""

import numpy as np

from lengthgen.core.vocabulary import EOS, Ints
from lengthgen.model.generation import generate, likeliest_token
from lengthgen.model.inference import logits_in_pieces
from lengthgen.model.transformer import Transformer
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Batch, Labels


def scored_columns(batch: Batch) -> Ints:
    return np.flatnonzero((batch.targets != UNSCORED).any(axis=0))


def likeliest(model: Transformer, tokens: Ints, columns: Ints) -> Ints:
    """The model's choice at the given columns of each row."""
    pieces = logits_in_pieces(model, tokens, columns)
    return np.concatenate([likeliest_token(each) for each in pieces])


def answer(model: Transformer, task: Task, prompt: Ints, most: int) -> Ints:
    """The model's labels for a prompt, or up to `most` tokens that it writes before `<eos>`."""
    tokens = task.layout.opening(prompt[None], task.vocabulary)
    if isinstance(task.layout, Labels):
        columns = np.arange(tokens.shape[1])[task.layout.scored_columns]
        return likeliest(model, tokens, columns).ravel() if len(columns) else columns
    end = task.vocabulary[EOS]
    (written,) = generate(model, tokens, most, [end])
    return np.asarray(written[written != end])
