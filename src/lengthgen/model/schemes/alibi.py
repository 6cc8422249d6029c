"""Attention with linear biases (ALiBi)."""

import torch
from torch import Tensor

from lengthgen.model.config import ModelConfig
from lengthgen.model.fused.effects import PositionEffects
from lengthgen.model.positions import PositionScheme
from lengthgen.model.traits import SchemeTraits


class Alibi(PositionScheme):
    """Press et al. (2022): each head's scores fall in proportion to distance."""

    traits = SchemeTraits(theory="linear biases")

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self._slopes = alibi_slopes(config.shape.heads)

    def bias(self, distances: Tensor) -> Tensor:
        return -torch.tensor(self._slopes, device=distances.device)[:, None, None] * distances

    def effects(self) -> PositionEffects:
        return PositionEffects(slopes=self._slopes)


def alibi_slopes(heads: int) -> list[float]:
    """Geometric for a power of two. Further heads take every other slope of the next power."""
    power = 1 << (heads.bit_length() - 1)
    steps = [*range(2, 2 * power + 1, 2), *range(1, 2 * (heads - power), 2)]
    return [2 ** (-4 * step / power) for step in steps]
