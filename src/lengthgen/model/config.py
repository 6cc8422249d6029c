"""What a model is, apart from its weights."""

from typing import Annotated, ClassVar, Literal, NamedTuple, TypeAlias

from pydantic import Field
from torch import Tensor

from lengthgen.core.options import Precision
from lengthgen.results.record import Record
from lengthgen.results.settings import DEFAULT_ARCH, ModelSettings

_Size: TypeAlias = Annotated[int, Field(ge=0)]


class Band(NamedTuple):
    """A Limit Transformer's φ: a head adds `logit` for the keys `near` to `far` places back."""

    near: int
    far: int
    logit: float

    def covers(self, back: Tensor) -> Tensor:
        return (self.near <= back) & (back <= self.far)


class Period(NamedTuple):
    """The positions that leave this remainder."""

    modulus: int
    remainder: int


class BlockShape(Record):
    heads: _Size
    key_width: _Size
    value_width: _Size
    hidden: _Size
    heaviside: _Size = 0
    """How many of the hidden units, the first ones, are 1 above zero and otherwise 0."""
    bands: tuple[Band | None, ...] = ()
    """One for each head, if any has one."""


class ModelConfig(Record):
    """A model to train."""

    gelu_approximation: ClassVar[str] = "none"

    shape: ModelSettings
    pe: str
    context: Annotated[int, Field(ge=1, le=1_000_000)]
    """The number of positions, for schemes that keep a table of them."""
    vocabulary: tuple[str, ...]
    arch: str = DEFAULT_ARCH

    @property
    def width(self) -> int:
        return self.shape.width

    @property
    def log_scaling(self) -> bool:
        return self.shape.log_scaling

    @property
    def dropout(self) -> float:
        return self.shape.dropout

    @property
    def entmax(self) -> bool:
        return self.shape.entmax

    @property
    def blocks(self) -> tuple[BlockShape, ...]:
        heads, head_width = self.shape.heads, self.width // self.shape.heads
        block = BlockShape(
            heads=heads, key_width=head_width, value_width=head_width, hidden=4 * self.width
        )
        return (block,) * self.shape.layers


class CompiledConfig(Record):
    """A model whose weights are constructed: ReLU and Heaviside units, and no norms or biases."""

    directions: tuple[str, ...]
    """The name of each coordinate of the residual stream."""
    blocks: tuple[BlockShape, ...]
    pe: Literal["none", "periodic", "learned"]
    periods: tuple[Period, ...] = ()
    context: Annotated[int, Field(ge=1)]
    """The most tokens, the start token included, for which the weights are proved exact."""
    log_scaling: bool
    dtype: Precision
    vocabulary: tuple[str, ...]
    outputs: tuple[str, ...]
    """The name of each logit."""

    @property
    def width(self) -> int:
        return len(self.directions)

    @property
    def dropout(self) -> float:
        return 0.0

    @property
    def entmax(self) -> bool:
        return False


Config: TypeAlias = ModelConfig | CompiledConfig
