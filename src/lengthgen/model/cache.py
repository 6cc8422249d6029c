"""What a model keeps of the tokens that it has already read."""

from collections.abc import Hashable

import torch
from torch import Tensor


class Cache:
    """For rows of one length. Whoever feeds the model adds to `length` after each call."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.length = 0
        self.state: dict[Hashable, Tensor] = {}
        """A recurrent model's to fill as it likes. The first axis of each tensor is the rows."""

    def extended(self, key: Hashable, fresh: Tensor) -> Tensor:
        """All columns so far, given the new ones as (rows, ..., columns, width)."""
        *leading, columns, width = fresh.shape
        if key not in self.state:
            self.state[key] = fresh.new_empty(*leading, self.capacity, width)
        stored = self.state[key][..., : self.length + columns, :]
        stored[..., self.length :, :] = fresh
        return stored

    def keep_rows(self, rows: Tensor) -> None:
        self.state = {key: torch.index_select(each, 0, rows) for key, each in self.state.items()}
