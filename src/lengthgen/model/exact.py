"""The transformer that holds compiled weights: no norms or biases, ReLU and Heaviside units.

The compiler's proofs of exactness are about this arithmetic, in this order.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from lengthgen.core.errors import LengthgenError
from lengthgen.model.config import CompiledConfig
from lengthgen.model.masks import distances_back
from lengthgen.model.packing import Packed
from lengthgen.model.positions import AttentionInputs, PositionScheme
from lengthgen.model.transformer import Attention, Block, Layer, Transformer, in_parts


class Matrix(nn.Linear):
    """It has no bias and no random start, and may be empty."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, bias=False)

    def reset_parameters(self) -> None:
        pass


class ExactAttention(Attention):
    linear = Matrix

    @property
    def scale(self) -> float:
        return 1.0

    def mix(self, at: AttentionInputs, value: Tensor, layer: Layer) -> Tensor:
        if layer.tap:
            return self.pattern(at, layer) @ value
        if not self.shape.key_width:
            return self._running_mean(value, at.columns)
        rows, heads, keys, _ = at.key.shape
        parts = in_parts(at, rows * heads * keys)
        return torch.cat([self.pattern(part, layer) @ value for part in parts], 2)

    def scores(self, at: AttentionInputs, mask: Tensor) -> Tensor:
        scores = super().scores(at, mask)
        for head, band in enumerate(self.shape.bands):
            if band:
                inside = band.covers(distances_back(at.columns, at.key.shape[2]))
                scores[:, head] += inside * (band.logit * self._log_lengths(at.columns, scores))
        return scores

    def _running_mean(self, value: Tensor, columns: Tensor) -> Tensor:
        """Without queries and keys, softmax has one weight inside a head's band and one outside."""
        totals = functional.pad(value.cumsum(2), (0, 0, 1, 0))  # of the keys before each column
        seen = (columns + 1).to(value)[:, None]
        everything = totals.index_select(2, columns + 1)
        mixed = everything / seen
        for head, band in enumerate(self.shape.bands):
            if band:
                first, stop = (columns - band.far).clamp(min=0), (columns + 1 - band.near).clamp(0)
                size = (stop - first).to(value)[:, None]
                inside = totals[:, head, stop] - totals[:, head, first]
                rest = torch.exp(-band.logit * self._log_lengths(columns, value) * (size > 0))
                total = inside + rest * (everything[:, head] - inside)
                mixed[:, head] = total / (size + rest * (seen - size))
        return mixed

    def _log_lengths(self, columns: Tensor, like: Tensor) -> Tensor:
        lengths = columns.to(like).log1p()[:, None]
        return lengths if self.config.log_scaling else torch.ones_like(lengths)


class ExactBlock(Block):
    attention_class = ExactAttention
    norm = nn.Identity

    def attend(self, stream: Tensor, layer: Layer) -> Tensor:
        return super().attend(stream, layer) if self.shape.heads else layer.needed(stream)

    def activate(self, hidden: Tensor) -> Tensor:
        steps = self.shape.heaviside
        return torch.cat([(hidden[:, :steps] > 0).to(hidden), hidden[:, steps:].relu()], 1)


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


class ExactTransformer(Transformer):
    block_class = ExactBlock

    def __init__(self, config: CompiledConfig) -> None:
        super().__init__(config, PeriodicPositions if config.pe == "periodic" else None)
        self.unembedding = Matrix(config.width, len(config.outputs))

    @property
    def readout(self) -> Tensor:
        return self.unembedding.weight

    @property
    def max_positions(self) -> int:
        return self.config.context

    def require_positions(self, needed: int) -> None:
        if needed > self.max_positions:
            raise LengthgenError(
                f"this input has {needed - 1:,} tokens, and the weights are exact only up to "
                f"{self.max_positions - 1:,}",
                "compile again with a larger `--max-length`",
            )
