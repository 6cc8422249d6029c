"""Randomized absolute positions."""

import torch
from torch import Tensor
from torch.nn import functional

from lengthgen.core.errors import LengthgenError
from lengthgen.model.config import Config
from lengthgen.model.packing import Packed
from lengthgen.model.positions import PositionScheme, Table

_RANDOMIZED_SPARSITY = 4


class RandomizedPositions(PositionScheme):
    """Learned vectors at a sorted random choice of the rows of a larger table (Ruoss et al., 2023).

    A choice made for a row's own length would tell each token how many follow it. So training
    takes the start of a choice for a random greater length, and testing that of one fixed choice.
    """

    chosen: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.limit = config.context
        self.table = Table(_RANDOMIZED_SPARSITY * config.context, config.width)
        self.register_buffer("chosen", torch.arange(config.context))

    def initialize(self, generator: torch.Generator) -> None:
        self.chosen.copy_(draw_positions(self.table.num_embeddings, len(self.chosen), generator))

    def embed(self, embedded: Tensor, packed: Packed) -> Tensor:
        rows = self.chosen[packed.columns]
        if self.training:
            drawn = [self._draw(len(g.columns)) for g in packed.shapes for _ in range(g.rows)]
            rows = torch.cat(drawn).to(rows.device)
        return embedded + functional.embedding(rows, self.table.weight)

    def _draw(self, length: int) -> Tensor:
        tokens = int(torch.randint(length, len(self.chosen) + 1, ()))
        return draw_positions(self.table.num_embeddings, tokens)[:length]

    def vectors(self, count: int) -> Tensor:
        return self.table.weight[self.chosen[:count]]


def draw_positions(available: int, tokens: int, generator: torch.Generator | None = None) -> Tensor:
    if tokens > available:
        raise LengthgenError(f"{tokens} tokens cannot take distinct positions out of {available}")
    return torch.randperm(available, generator=generator)[:tokens].sort().values
