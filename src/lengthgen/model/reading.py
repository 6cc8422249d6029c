"""A model's logits for many rows, in pieces that fit in memory."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from lengthgen.core.vocabulary import Ints
from lengthgen.model.forward_pass import Tap
from lengthgen.model.packing import Group, pack
from lengthgen.model.transformer import Transformer

_MAX_ACTIVATIONS = 8_000_000
_MAX_ATTENTION_SCORES = 50_000_000


def logits_in_pieces(
    model: Transformer, tokens: Ints, columns: Ints, tap: Tap | None = None
) -> Iterator[Tensor]:
    """Each piece has shape (some rows, columns, outputs)."""
    blocks, length = model.config.blocks, tokens.shape[1]
    widest = max(model.config.width, *(block.hidden for block in blocks))
    heads = max(block.heads if tap or block.key_width else 0 for block in blocks)
    rows = min(
        _MAX_ACTIVATIONS // (length * widest), _MAX_ATTENTION_SCORES // max(1, length**2 * heads)
    )
    for part in np.array_split(tokens, -(-len(tokens) // max(1, rows))):
        with torch.inference_mode():
            logits = model(pack([Group(part, columns)], model.device), tap=tap)
        yield logits.view(len(part), len(columns), len(model.readout))
