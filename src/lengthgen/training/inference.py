"""A model's answers."""

import numpy as np
import torch

from lengthgen.core.vocabulary import EOS, Ints
from lengthgen.model.packing import Group, pack
from lengthgen.model.transformer import Transformer
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Batch, Labels

_MAX_ACTIVATIONS = 2_000_000
_MAX_ATTENTION_SCORES = 50_000_000


def scored_columns(batch: Batch) -> Ints:
    return np.flatnonzero((batch.targets != UNSCORED).any(axis=0))


@torch.inference_mode()
def likeliest(model: Transformer, tokens: Ints, columns: Ints) -> Ints:
    """The model's choice at the given columns of each row."""
    shape, length = model.config.shape, tokens.shape[1]
    rows = min(
        _MAX_ACTIVATIONS // (length * shape.width),
        _MAX_ATTENTION_SCORES // (length**2 * shape.heads),
    )
    parts = np.array_split(tokens, -(-len(tokens) // max(1, rows)))
    chosen = [model(pack([Group(part, columns)], model.device)).argmax(dim=-1) for part in parts]
    return torch.cat(chosen).view(len(tokens), len(columns)).cpu().numpy()


def answer(model: Transformer, task: Task, prompt: Ints, most: int) -> Ints:
    """The model's labels for a prompt, or up to `most` tokens that it writes before `<eos>`."""
    tokens = task.layout.opening(prompt[None], task.vocabulary)
    if isinstance(task.layout, Labels):
        columns = np.arange(tokens.shape[1])[task.layout.scored_columns]
        return likeliest(model, tokens, columns).ravel() if len(columns) else columns
    start = tokens.shape[1]
    for _ in range(most):
        following = likeliest(model, tokens, np.array([tokens.shape[1] - 1]))
        if following.item() == task.vocabulary[EOS]:
            break
        tokens = np.hstack([tokens, following])
    return tokens[0, start:]
