"""A decoder-only transformer in the manner of GPT-2: pre-norm, GELU, tied embeddings."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from lengthgen.core.errors import LengthgenError, require_choice
from lengthgen.core.settings import ModelSettings
from lengthgen.model.config import ModelConfig
from lengthgen.model.packing import Packed
from lengthgen.model.positions import SCHEMES

_INITIAL_DEVIATION = 0.02


class Attention(nn.Module):
    def __init__(self, shape: ModelSettings) -> None:
        super().__init__()
        self.shape = shape
        self.query = nn.Linear(shape.width, shape.width)
        self.key = nn.Linear(shape.width, shape.width)
        self.value = nn.Linear(shape.width, shape.width)
        self.output = nn.Linear(shape.width, shape.width)

    def forward(self, stream: Tensor, packed: Packed, *, read_only: bool) -> Tensor:
        queries = self.query(stream.index_select(0, packed.read) if read_only else stream)
        if self.shape.log_scaling:
            queries = queries * (
                packed.log_lengths[packed.read] if read_only else packed.log_lengths
            )

        sizes = [group.rows * group.length for group in packed.shapes]
        query_sizes = [group.rows * group.reads for group in packed.shapes] if read_only else sizes
        mixed = []
        for group, *parts in zip(
            packed.shapes,
            queries.split(query_sizes),
            self.key(stream).split(sizes),
            self.value(stream).split(sizes),
            strict=True,
        ):
            head_width = self.shape.width // self.shape.heads
            query, key, value = (  # (rows, heads, columns, head width)
                part.view(group.rows, -1, self.shape.heads, head_width).transpose(1, 2)
                for part in parts
            )
            heads = functional.scaled_dot_product_attention(
                query,
                key,
                value,
                attn_mask=group.read_mask if read_only else None,
                is_causal=not read_only,
                dropout_p=self.shape.dropout if self.training else 0.0,
            )
            mixed.append(heads.transpose(1, 2).reshape(-1, self.shape.width))
        result: Tensor = self.output(torch.cat(mixed))
        return result


class Block(nn.Module):
    def __init__(self, shape: ModelSettings) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(shape.width)
        self.attention = Attention(shape)
        self.mlp_norm = nn.LayerNorm(shape.width)
        self.mlp_in = nn.Linear(shape.width, 4 * shape.width)
        self.mlp_out = nn.Linear(4 * shape.width, shape.width)
        self.dropout = nn.Dropout(shape.dropout)

    def forward(self, stream: Tensor, packed: Packed, *, read_only: bool) -> Tensor:
        """With `read_only`, compute just the tokens that are read: all that a last block needs."""
        attended = self.attention(self.attention_norm(stream), packed, read_only=read_only)
        if read_only:
            stream = stream.index_select(0, packed.read)
        stream = stream + self.dropout(attended)
        hidden = functional.gelu(self.mlp_in(self.mlp_norm(stream)))
        result: Tensor = stream + self.dropout(self.mlp_out(hidden))
        return result


class Transformer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        require_choice("position scheme", config.pe, SCHEMES)
        self.config = config
        self.embedding = nn.Embedding(len(config.vocabulary), config.shape.width)
        self.positions = SCHEMES[config.pe](config)
        self.dropout = nn.Dropout(config.shape.dropout)
        self.blocks = nn.ModuleList(Block(config.shape) for _ in range(config.shape.layers))
        self.final_norm = nn.LayerNorm(config.shape.width)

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

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    def require_positions(self, needed: int) -> None:
        limit = self.positions.limit
        if limit is not None and needed > limit:
            raise LengthgenError(
                f"this input takes {needed} positions, and the model has learned only {limit}",
                "use shorter inputs, or train with a larger `--test-length`",
            )

    def forward(self, packed: Packed) -> Tensor:
        """Logits at the tokens that are read, with shape (tokens read, vocabulary)."""
        self.require_positions(packed.positions_needed)
        stream = self.dropout(self.positions(self.embedding(packed.tokens), packed.positions))
        for depth, block in enumerate(self.blocks, start=1):
            stream = block(stream, packed, read_only=depth == len(self.blocks))
        return functional.linear(self.final_norm(stream), self.embedding.weight)
