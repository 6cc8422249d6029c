"""The keys and values of the tokens that a model has already read."""

import torch
from torch import Tensor


class Cache:
    """For rows of one length. Each block's room is allocated once, on first use."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.length = 0
        self._stored: dict[tuple[int, str], Tensor] = {}

    def extended(self, layer: int, name: str, fresh: Tensor) -> Tensor:
        """All columns so far, given the new ones as (rows, heads, columns, head width)."""
        rows, heads, columns, width = fresh.shape
        if (layer, name) not in self._stored:
            self._stored[layer, name] = fresh.new_empty(rows, heads, self.capacity, width)
        stored = self._stored[layer, name][:, :, : self.length + columns]
        stored[:, :, self.length :] = fresh
        return stored

    def keep_rows(self, rows: Tensor) -> None:
        self._stored = {
            key: torch.index_select(each, 0, rows) for key, each in self._stored.items()
        }
