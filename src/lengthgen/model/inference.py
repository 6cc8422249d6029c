"""A model's logits for many rows, in pieces that fit in memory."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from lengthgen.core.errors import RunFailedError
from lengthgen.core.memory import require_memory
from lengthgen.core.vocabulary import Ints
from lengthgen.model.base import SequenceModel
from lengthgen.model.blame import blamed
from lengthgen.model.fused import kernel
from lengthgen.model.packing import Group
from lengthgen.model.transformer import Transformer

_MAX_ACTIVATIONS = 8_000_000
_MAX_ATTENTION_SCORES = 50_000_000
_COPIES_AT_ONCE = 6


def logits_in_pieces(model: SequenceModel, tokens: Ints, columns: Ints) -> Iterator[Tensor]:
    """Each piece has shape (some rows, columns, outputs)."""
    if model.training or kernel.unsupported(model):
        return _by_torch(model, tokens, columns)
    assert isinstance(model, Transformer)
    fused = kernel.Kernel(model)
    rows = max(1, _MAX_ACTIVATIONS // max(tokens.shape[1], len(columns) * model.outputs))
    return (fused.logits(part, columns) for part in np.array_split(tokens, -(-len(tokens) // rows)))


def _by_torch(model: SequenceModel, tokens: Ints, columns: Ints) -> Iterator[Tensor]:
    length = tokens.shape[1]
    activations = max(length * model.activations_per_token(), len(columns) * model.outputs)
    scores = model.scores_per_row(length)
    rows = min(_MAX_ACTIVATIONS // activations, _MAX_ATTENTION_SCORES // max(1, scores))
    if not rows:
        at_once = activations
        if isinstance(model, Transformer) and model.tap:  # else scores are computed in parts
            at_once += scores
        needed = _COPIES_AT_ONCE * at_once * model.dtype.itemsize
        require_memory(needed, f"an input of {length:,} tokens", "use a shorter one")
    for part in np.array_split(tokens, -(-len(tokens) // max(1, rows))):
        with torch.inference_mode(), blamed(model.plug_ins, "scoring", model, RunFailedError):
            logits = model.packed_logits(model.pack([Group(part, columns)]))
        yield logits.view(len(part), len(columns), model.outputs)
