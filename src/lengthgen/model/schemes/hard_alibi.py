"""Hard-ALiBi: sliding windows on some heads, and no positions on the rest."""

import math

import torch
from torch import Tensor

from lengthgen.model.config import ModelConfig
from lengthgen.model.fused.effects import PositionEffects
from lengthgen.model.positions import PositionScheme
from lengthgen.model.traits import SchemeTraits


class HardAlibi(PositionScheme):
    """Jelassi et al. (2024): windowed head h sees the last h tokens, and the others see all."""

    # With half of two heads windowed, the one window would hold only the token itself.
    traits = SchemeTraits(theory="windows", least_heads=4, windowed=True)

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        heads, windowed = config.shape.heads, config.shape.windows
        self._windows = [*range(1, windowed + 1), *[math.inf] * (heads - windowed)]

    def bias(self, distances: Tensor) -> Tensor:
        windows = torch.tensor(self._windows, device=distances.device)
        return torch.where(distances < windows[:, None, None], 0.0, -math.inf)

    def effects(self) -> PositionEffects:
        return PositionEffects(windows=self._windows)
