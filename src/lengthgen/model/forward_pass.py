"""What the blocks share during one forward pass."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

import torch
from torch import Tensor

from lengthgen.model.cache import Cache
from lengthgen.model.packing import Packed
from lengthgen.model.positions import PositionScheme

Tap: TypeAlias = Callable[[str, Tensor], Tensor]
"""Is shown each activation by name, and returns the value with which the model goes on."""


@dataclass
class ForwardPass:
    packed: Packed
    positions: PositionScheme
    cache: Cache | None = None
    tap: Tap | None = None
    layer: int = 0
    read_only: bool = False
    """Compute just the tokens that are read: all that a last block needs."""
    _masks: dict[int, tuple[Tensor, Tensor]] = field(default_factory=dict)

    def tapped(self, name: str, activation: Tensor) -> Tensor:
        return self.tap(f"blocks.{self.layer}.{name}", activation) if self.tap else activation

    def needed(self, flat: Tensor) -> Tensor:
        return flat.index_select(0, self.packed.read) if self.read_only else flat

    def mask(self, columns: Tensor, keys: int) -> Tensor:
        """What to add to the scores of the queries at these columns. Blocks share the last one."""
        known = self._masks.get(keys)
        if known is None or known[0] is not columns:
            distances = columns[:, None] - torch.arange(keys, device=columns.device)
            mask = torch.where(distances < 0, -math.inf, 0.0)[None]
            if self.positions.biases_scores:
                mask = mask + self.positions.bias(distances)
            known = self._masks[keys] = (columns, mask[None])  # (1, heads or 1, queries, keys)
        return known[1]
