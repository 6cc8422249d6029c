"""Fixed sines and cosines of the position."""

import math

import torch
from torch import Tensor

from lengthgen.model.config import Config
from lengthgen.model.fused.effects import PositionEffects
from lengthgen.model.packing import Packed
from lengthgen.model.positions import PositionScheme, wave_angles


class SinusoidalPositions(PositionScheme):
    """Vaswani et al. (2017), who also scale the token embeddings by the root of the width."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self._width = config.width
        self.token_scale = math.sqrt(config.width)

    def embed(self, embedded: Tensor, packed: Packed) -> Tensor:
        waves = self.vectors(packed.positions_needed).to(embedded)
        return embedded * self.token_scale + waves[packed.positions]

    def vectors(self, count: int) -> Tensor:
        angles = wave_angles(torch.arange(count), self._width)
        return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)[:, : self._width].float()

    def effects(self) -> PositionEffects:
        return PositionEffects(fixed_table=self.vectors, token_scale=self.token_scale)
