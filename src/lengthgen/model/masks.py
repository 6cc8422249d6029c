"""The causal mask, with whatever a position scheme adds by distance alone."""

import math

import torch
from torch import Tensor

from lengthgen.model.positions import PositionScheme


def distances_back(columns: Tensor, keys: int) -> Tensor:
    """How far each key lies before each query, as (queries, keys). Later keys are negative."""
    return columns[:, None] - torch.arange(keys, device=columns.device)


class Masks:
    """For one forward pass. The last mask for each length is kept, so that blocks share it."""

    def __init__(self, positions: PositionScheme) -> None:
        self._positions = positions
        self._last: dict[int, tuple[Tensor, Tensor]] = {}

    def __call__(self, columns: Tensor, keys: int) -> Tensor:
        """What to add to the scores of these queries: (1, heads or 1, queries, keys)."""
        known = self._last.get(keys)
        if known is None or known[0] is not columns:
            distances = distances_back(columns, keys)
            bias = self._positions.bias(distances.clamp(min=0))
            mask = torch.where(distances[None] < 0, -math.inf, 0.0 if bias is None else bias)
            known = self._last[keys] = (columns, mask[None])
        return known[1]
