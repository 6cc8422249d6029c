"""Position schemes. Each is a small module that the transformer calls without knowing which."""

from torch import Tensor, nn

from lengthgen.model.config import ModelConfig


class NoPositions(nn.Module):
    """Only the causal mask tells positions apart."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.limit: int | None = None
        """The number of positions that the scheme can represent, if that is finite."""

    def forward(self, embedded: Tensor, positions: Tensor) -> Tensor:
        return embedded


class LearnedPositions(nn.Module):
    """A trained vector for each position."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.limit: int | None = config.context
        self.table = nn.Embedding(config.context, config.shape.width)

    def forward(self, embedded: Tensor, positions: Tensor) -> Tensor:
        return embedded + nn.functional.embedding(positions, self.table.weight)


SCHEMES: dict[str, type[NoPositions | LearnedPositions]] = {
    "none": NoPositions,
    "learned": LearnedPositions,
}
