"""Rotary positions (RoPE)."""

import torch
from torch import Tensor

from lengthgen.model.config import ModelConfig
from lengthgen.model.fused.effects import PositionEffects
from lengthgen.model.positions import PositionScheme, wave_angles


class RotaryPositions(PositionScheme):
    """Su et al. (2021): each adjacent pair of a head's coordinates turns at its own rate."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self._paired = config.width // config.shape.heads // 2 * 2

    def angles(self, columns: Tensor) -> Tensor:
        """(columns, pairs), on the CPU. Coordinates after those pairs do not turn."""
        return wave_angles(columns, self._paired)

    def rotate(self, vectors: Tensor, columns: Tensor) -> Tensor:
        angles = self.angles(columns.cpu())
        paired = 2 * angles.shape[1]
        cos, sin = angles.cos().to(vectors), angles.sin().to(vectors)
        even, odd = vectors[..., 0:paired:2], vectors[..., 1:paired:2]
        turned = torch.stack([even * cos - odd * sin, even * sin + odd * cos], -1).flatten(-2)
        return torch.cat([turned, vectors[..., paired:]], -1)

    def effects(self) -> PositionEffects:
        return PositionEffects(angles=lambda count: self.angles(torch.arange(count)))
