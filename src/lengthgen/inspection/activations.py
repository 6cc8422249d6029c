"""Every activation of one forward pass, by name."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from lengthgen.core.errors import LengthgenError, require_choice
from lengthgen.core.memory import require_memory
from lengthgen.core.vocabulary import Ints
from lengthgen.model.transformer import Transformer

Array: TypeAlias = NDArray[np.floating[Any]]
Edit: TypeAlias = Callable[[Array], ArrayLike]

_BY_HEAD = 4


def record(model: Transformer, tokens: Ints, edits: Mapping[str, Edit]) -> dict[str, Array]:
    """Each has shape (tokens, features), or (heads, tokens, features) inside attention."""
    length, width = len(tokens), model.config.width
    per_token = len(model.readout) + sum(
        8 * width + 2 * b.hidden + b.heads * (4 * length + 2 * b.key_width + 2 * b.value_width)
        for b in model.config.blocks
    )
    needed = length * per_token * model.readout.dtype.itemsize
    require_memory(needed, f"keeping every activation for {length:,} tokens", "use a shorter word")
    found: dict[str, Array] = {}

    def keep(name: str, activation: Tensor) -> Tensor:
        values = (activation[0] if activation.dim() == _BY_HEAD else activation).numpy().copy()
        if name in edits:
            values = _edited(name, values, edits[name])
        found[name] = values
        return torch.tensor(values).view(activation.shape)

    with torch.inference_mode():
        model.tapped(keep)(torch.tensor(tokens[None]))
    for name in edits:
        require_choice("activation", name, found)
    return found


def _edited(name: str, values: Array, edit: Edit) -> Array:
    changed = edit(values)
    if changed is None or np.shape(changed) != values.shape:
        raise LengthgenError(f"the edit of `{name}` must return an array of shape {values.shape}")
    return np.array(changed, values.dtype)
