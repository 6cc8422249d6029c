"""A model's logits for many rows, in pieces that fit in memory."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from lengthgen.core.memory import require_memory
from lengthgen.core.vocabulary import Ints
from lengthgen.model.packing import Group, pack
from lengthgen.model.transformer import Transformer

_MAX_ACTIVATIONS = 8_000_000
_MAX_ATTENTION_SCORES = 50_000_000
_COPIES_AT_ONCE = 6


def logits_in_pieces(model: Transformer, tokens: Ints, columns: Ints) -> Iterator[Tensor]:
    """Each piece has shape (some rows, columns, outputs)."""
    blocks, length = model.config.blocks, tokens.shape[1]
    widest = max(max(b.hidden, b.heads * b.key_width, b.heads * b.value_width) for b in blocks)
    activations = max(length * max(model.config.width, widest), len(columns) * len(model.readout))
    scores = length**2 * max(block.heads * bool(model.tap or block.key_width) for block in blocks)
    rows = min(_MAX_ACTIVATIONS // activations, _MAX_ATTENTION_SCORES // max(1, scores))
    if not rows:
        at_once = activations + scores * bool(model.tap)
        needed = _COPIES_AT_ONCE * at_once * model.readout.dtype.itemsize
        require_memory(needed, f"an input of {length:,} tokens", "use a shorter one")
    for part in np.array_split(tokens, -(-len(tokens) // max(1, rows))):
        with torch.inference_mode():
            logits = model(pack([Group(part, columns)], model.device))
        yield logits.view(len(part), len(columns), len(model.readout))
