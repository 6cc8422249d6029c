"""T5's relative position biases."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from lengthgen.model.config import ModelConfig
from lengthgen.model.fused.effects import PositionEffects
from lengthgen.model.positions import PositionScheme, Table

_BUCKETS, _FARTHEST = 32, 128


class RelativeBuckets(PositionScheme):
    """T5 (Raffel et al., 2020): a trained bias for each head and each bucket of distances."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.table = Table(_BUCKETS, config.shape.heads)

    def bias(self, distances: Tensor) -> Tensor:
        return functional.embedding(self._buckets(distances), self.table.weight).permute(2, 0, 1)

    def _buckets(self, distances: Tensor) -> Tensor:
        exact = _BUCKETS // 2
        share = torch.log(distances.clamp(min=exact) / exact) / math.log(_FARTHEST / exact)
        far = (exact + (share * exact).long()).clamp(max=_BUCKETS - 1)
        return torch.where(distances < exact, distances, far)

    def effects(self) -> PositionEffects:
        return PositionEffects(bucket_biases=self.table.weight, buckets=self._buckets)
