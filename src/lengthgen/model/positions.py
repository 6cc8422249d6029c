"""Position schemes. Each is a small module that the transformer calls without knowing which."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from lengthgen.core.errors import LengthgenError, require_choice
from lengthgen.model.config import CompiledConfig, Config, ModelConfig
from lengthgen.model.fused.effects import PositionEffects
from lengthgen.model.packing import Packed

WAVELENGTH_BASE = 10_000
_T5_BUCKETS, _T5_FARTHEST = 32, 128
_RANDOMIZED_SPARSITY = 4


class PositionScheme(nn.Module):
    """The hooks that a scheme may override. As they stand, they do nothing."""

    limit: int | None = None
    """The number of positions that the scheme can represent, if that is finite."""
    biases_scores = False
    token_scale = 1.0
    """The factor by which `embed` multiplies the token embeddings."""

    def __init__(self, config: Config) -> None:
        super().__init__()

    def initialize(self, generator: torch.Generator) -> None:
        """Draw whatever is random but not trained."""

    def embed(self, embedded: Tensor, packed: Packed) -> Tensor:
        return embedded

    def vectors(self, count: int) -> Tensor | None:
        """What `embed` adds at the first `count` positions, if it adds anything."""
        return None

    def rotate(self, vectors: Tensor, columns: Tensor) -> Tensor:
        """Queries or keys, of shape (rows, heads, columns, head width)."""
        return vectors

    def bias(self, distances: Tensor) -> Tensor:
        """What each head adds to its scores, given how far back each key is from each query."""
        raise NotImplementedError

    def effects(self) -> PositionEffects | None:
        """What the scheme does, if the compiled kernel can do it too."""
        return None


class NoPositions(PositionScheme):
    """Only the causal mask tells positions apart."""

    def effects(self) -> PositionEffects:
        return PositionEffects()


class LearnedPositions(PositionScheme):
    """A trained vector for each position."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.limit = config.context
        self.table = nn.Embedding(config.context, config.width)

    def embed(self, embedded: Tensor, packed: Packed) -> Tensor:
        return embedded + functional.embedding(packed.positions, self.table.weight)

    def vectors(self, count: int) -> Tensor:
        return self.table.weight[:count]

    def effects(self) -> PositionEffects:
        return PositionEffects(trained_table=self.table.weight)


class RandomizedPositions(PositionScheme):
    """Learned vectors at a sorted random choice of the rows of a larger table (Ruoss et al., 2023).

    A choice made for a row's own length would tell each token how many follow it. So training
    takes the start of a choice for a random greater length, and testing that of one fixed choice.
    """

    chosen: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.limit = config.context
        self.table = nn.Embedding(_RANDOMIZED_SPARSITY * config.context, config.width)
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


class SinusoidalPositions(PositionScheme):
    """Vaswani et al. (2017), who also scale the token embeddings by the root of the width."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self._width = config.width
        self.token_scale = math.sqrt(config.width)

    def embed(self, embedded: Tensor, packed: Packed) -> Tensor:
        waves = self.vectors(packed.positions_needed).to(embedded)
        return embedded * self.token_scale + waves[packed.positions]

    def vectors(self, count: int) -> Tensor:
        angles = _angles(torch.arange(count), self._width)
        return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)[:, : self._width].float()

    def effects(self) -> PositionEffects:
        return PositionEffects(fixed_table=self.vectors, token_scale=self.token_scale)


class RotaryPositions(PositionScheme):
    """Su et al. (2021): each adjacent pair of a head's coordinates turns at its own rate."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self._paired = config.width // config.shape.heads // 2 * 2

    def rotate(self, vectors: Tensor, columns: Tensor) -> Tensor:
        paired = self._paired
        angles = _angles(columns.cpu(), paired)
        cos, sin = angles.cos().to(vectors), angles.sin().to(vectors)
        even, odd = vectors[..., 0:paired:2], vectors[..., 1:paired:2]
        turned = torch.stack([even * cos - odd * sin, even * sin + odd * cos], -1).flatten(-2)
        return torch.cat([turned, vectors[..., paired:]], -1)

    def effects(self) -> PositionEffects:
        return PositionEffects(angles=lambda count: _angles(torch.arange(count), self._paired))


def _angles(positions: Tensor, width: int) -> Tensor:
    exponents = torch.arange(0, width, 2, dtype=torch.float64) / width
    angles: Tensor = positions[:, None] / WAVELENGTH_BASE**exponents
    return angles


class Alibi(PositionScheme):
    """Press et al. (2022): each head's scores fall in proportion to distance."""

    biases_scores = True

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


class HardAlibi(PositionScheme):
    """Jelassi et al. (2024): windowed head h sees the last h tokens, and the others see all."""

    biases_scores = True

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        heads, windowed = config.shape.heads, config.shape.windows
        self._windows = [*range(1, windowed + 1), *[math.inf] * (heads - windowed)]

    def bias(self, distances: Tensor) -> Tensor:
        windows = torch.tensor(self._windows, device=distances.device)
        return torch.where(distances < windows[:, None, None], 0.0, -math.inf)

    def effects(self) -> PositionEffects:
        return PositionEffects(windows=self._windows)


class RelativeBuckets(PositionScheme):
    """T5 (Raffel et al., 2020): a trained bias for each head and each bucket of distances."""

    biases_scores = True

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.table = nn.Embedding(_T5_BUCKETS, config.shape.heads)

    def bias(self, distances: Tensor) -> Tensor:
        return functional.embedding(self._buckets(distances), self.table.weight).permute(2, 0, 1)

    def _buckets(self, distances: Tensor) -> Tensor:
        exact = _T5_BUCKETS // 2
        share = torch.log(distances.clamp(min=exact) / exact) / math.log(_T5_FARTHEST / exact)
        far = (exact + (share * exact).long()).clamp(max=_T5_BUCKETS - 1)
        return torch.where(distances < exact, distances.clamp(min=0), far)

    def effects(self) -> PositionEffects:
        return PositionEffects(bucket_biases=self.table.weight, buckets=self._buckets)


class PeriodicPositions(PositionScheme):
    """A Limit Transformer's: the sum of a vector for each period that the position falls on."""

    def __init__(self, config: CompiledConfig) -> None:
        super().__init__(config)
        self._periods = config.periods
        self.table = nn.Embedding(len(config.periods), config.width)

    def embed(self, embedded: Tensor, packed: Packed) -> Tensor:
        return embedded + self._at(packed.positions)

    def vectors(self, count: int) -> Tensor:
        return self._at(torch.arange(count, device=self.table.weight.device))

    def _at(self, positions: Tensor) -> Tensor:
        moduli, remainders = positions.new_tensor(self._periods).T
        falls_on = torch.eq(positions[:, None] % moduli, remainders)
        return falls_on.to(self.table.weight) @ self.table.weight


_SCHEMES: dict[str, Callable[[Any], PositionScheme]] = {
    "none": NoPositions,
    "learned": LearnedPositions,
    "sinusoidal": SinusoidalPositions,
    "rope": RotaryPositions,
    "alibi": Alibi,
    "hard_alibi": HardAlibi,
    "t5": RelativeBuckets,
    "randomized": RandomizedPositions,
}


def scheme_of(config: Config) -> PositionScheme:
    if isinstance(config, CompiledConfig) and config.pe == "periodic":
        return PeriodicPositions(config)
    require_choice("position scheme", config.pe, _SCHEMES)
    return _SCHEMES[config.pe](config)
