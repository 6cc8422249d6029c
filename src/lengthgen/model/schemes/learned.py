"""Learned absolute positions."""

from torch import Tensor
from torch.nn import functional

from lengthgen.model.config import Config
from lengthgen.model.fused.effects import PositionEffects
from lengthgen.model.packing import Packed
from lengthgen.model.positions import PositionScheme, Table
from lengthgen.model.traits import SchemeTraits


class LearnedPositions(PositionScheme):
    """A trained vector for each position."""

    traits = SchemeTraits(theory="absolute positions", vector_per_position=True)

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.limit = config.context
        self.table = Table(config.context, config.width)

    def embed(self, embedded: Tensor, packed: Packed) -> Tensor:
        return embedded + functional.embedding(packed.positions, self.table.weight)

    def vectors(self, count: int) -> Tensor:
        return self.table.weight[:count]

    def effects(self) -> PositionEffects:
        return PositionEffects(trained_table=self.table.weight)
