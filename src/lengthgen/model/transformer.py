"""The decoder-only transformer that holds trained and compiled weights alike."""

import copy
import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from lengthgen.core.errors import LengthgenError
from lengthgen.model.attention import Attention, Matrix
from lengthgen.model.cache import Cache
from lengthgen.model.config import BlockShape, CompiledConfig, Config
from lengthgen.model.forward_pass import ForwardPass, Tap
from lengthgen.model.packing import Packed
from lengthgen.model.positions import scheme_of

_INITIAL_DEVIATION = 0.02


def _norm(config: Config) -> nn.Module:
    return nn.Identity() if isinstance(config, CompiledConfig) else nn.LayerNorm(config.width)


class Block(nn.Module):
    def __init__(self, config: Config, shape: BlockShape) -> None:
        super().__init__()
        self.shape = shape
        self._config = config
        linear = Matrix if isinstance(config, CompiledConfig) else nn.Linear
        self.attention_norm = _norm(config)
        self.attention = Attention(config, shape)
        self.mlp_norm = _norm(config)
        self.mlp_in = linear(config.width, shape.hidden)
        self.mlp_out = linear(shape.hidden, config.width)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, stream: Tensor, now: ForwardPass) -> Tensor:
        if self.shape.heads:
            normed = now.tapped("attention.input", self.attention_norm(stream))
            attended = self.dropout(self.attention(normed, now))
            stream = now.needed(stream) + attended
        else:
            stream = now.needed(stream)
        stream = now.tapped("middle", stream)
        hidden = now.tapped("mlp.pre", self.mlp_in(now.tapped("mlp.input", self.mlp_norm(stream))))
        written = self.mlp_out(now.tapped("mlp.post", self._activated(hidden)))
        return now.tapped("stream", stream + self.dropout(now.tapped("mlp.output", written)))

    def _activated(self, hidden: Tensor) -> Tensor:
        if not isinstance(self._config, CompiledConfig):
            return functional.gelu(hidden, approximate=self._config.gelu_approximation)
        steps = self.shape.heaviside
        return torch.cat([(hidden[:, :steps] > 0).to(hidden), hidden[:, steps:].relu()], 1)


class Transformer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.tap: Tap | None = None
        self.embedding = nn.Embedding(len(config.vocabulary), config.width)
        self.positions = scheme_of(config)
        self.dropout = nn.Dropout(config.dropout)
        self.layers = [Block(config, shape) for shape in config.blocks]
        self.blocks = nn.ModuleList(self.layers)  # registers them, but forgets their type
        self.final_norm = _norm(config)
        if isinstance(config, CompiledConfig):
            self.unembedding = Matrix(config.width, len(config.outputs))

    def initialize(self, seed: int) -> None:
        """GPT-2's scheme, which starts the matrices that write to the stream smaller."""
        generator = torch.Generator().manual_seed(seed)
        for name, module in self.named_modules():
            if isinstance(module, nn.Linear | nn.Embedding):
                deviation = _INITIAL_DEVIATION
                if name.endswith(("attention.output", "mlp_out")):
                    deviation /= math.sqrt(2 * len(self.blocks))
                nn.init.normal_(module.weight, std=deviation, generator=generator)
            if isinstance(module, nn.Linear):
                nn.init.zeros_(module.bias)
        self.positions.initialize(generator)

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    @property
    def readout(self) -> Tensor:
        """The matrix from the stream to the logits."""
        compiled = isinstance(self.config, CompiledConfig)
        return (self.unembedding if compiled else self.embedding).weight

    def require_positions(self, needed: int) -> None:
        if isinstance(self.config, CompiledConfig) and needed > self.config.context:
            raise LengthgenError(
                f"this input has {needed - 1:,} tokens, and the weights are exact only up to "
                f"{self.config.context - 1:,}",
                "compile again with a larger `--max-length`",
            )
        limit = self.positions.limit
        if limit is not None and needed > limit:
            raise LengthgenError(
                f"this input takes {needed} positions, and the model has learned only {limit}",
                "use shorter inputs, or train with a larger `--test-length`",
            )

    def tapped(self, tap: Tap) -> "Transformer":
        """The same weights, with each activation passed through `tap` after any earlier one."""
        earlier, other = self.tap, copy.copy(self)
        other.tap = (lambda name, value: tap(name, earlier(name, value))) if earlier else tap
        return other

    def forward(self, packed: Packed, *, cache: Cache | None = None) -> Tensor:
        """Logits at the tokens that are read, with shape (tokens read, outputs)."""
        self.require_positions(packed.positions_needed)
        tap = self.tap
        now = ForwardPass(packed, self.positions, cache, tap)
        stream = self.dropout(self.positions.embed(self.embedding(packed.tokens), packed))
        stream = tap("embedding", stream) if tap else stream
        for now.layer, block in enumerate(self.layers):
            now.read_only = block is self.layers[-1]
            stream = block(stream, now)
        if cache:
            cache.length += len(packed.shapes[0].columns)
        logits = functional.linear(self.final_norm(stream), self.readout)
        return tap("logits", logits) if tap else logits


def with_weights(config: Config, weights: dict[str, Tensor]) -> Transformer:
    with torch.device("meta"):
        model = Transformer(config)
    model.load_state_dict(weights, assign=True)
    return model.eval()
