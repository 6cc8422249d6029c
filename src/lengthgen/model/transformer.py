"""A decoder-only transformer, as GPT-2: pre-norm, GELU, biases and tied embeddings.

Rows of all lengths go through as one flat run of tokens, so nothing is padded. Only attention
looks at them by group, each group being the rows of one length.
"""

import copy
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar, NamedTuple, Self, TypeAlias

import torch
from torch import Tensor, nn
from torch.nn import functional

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Ints
from lengthgen.model.base import SequenceModel
from lengthgen.model.cache import Cache
from lengthgen.model.config import BlockShape, Config, ModelConfig
from lengthgen.model.jitter import Jitter
from lengthgen.model.masks import Masks
from lengthgen.model.packing import Group, Numbering, Packed, all_of, pack
from lengthgen.model.positions import AttentionInputs, PositionScheme, Table
from lengthgen.model.registry import SCHEMES
from lengthgen.model.traits import TRANSFORMER

Tap: TypeAlias = Callable[[str, Tensor], Tensor]
"""Is shown each activation by name, and returns the value with which the model goes on."""

_INITIAL_DEVIATION = 0.02
_MAX_SCORES = 2**24


class Layer(NamedTuple):
    """What a block is given beside the stream."""

    number: int
    is_last: bool
    """The last block computes only the tokens whose logits are read."""
    packed: Packed
    positions: PositionScheme
    masks: Masks
    cache: Cache | None
    tap: Tap | None
    jitter: Jitter = Jitter()

    def tapped(self, name: str, activation: Tensor) -> Tensor:
        return self.tap(f"blocks.{self.number}.{name}", activation) if self.tap else activation

    def needed(self, flat: Tensor) -> Tensor:
        return flat.index_select(0, self.packed.read) if self.is_last else flat

    def with_earlier(self, name: str, fresh: Tensor) -> Tensor:
        return self.cache.extended((self.number, name), fresh) if self.cache else fresh


class Attention(nn.Module):
    linear: ClassVar[type[nn.Linear]] = nn.Linear

    def __init__(self, config: Config, shape: BlockShape) -> None:
        super().__init__()
        self.config, self.shape = config, shape
        self.query = self.linear(config.width, shape.heads * shape.key_width)
        self.key = self.linear(config.width, shape.heads * shape.key_width)
        self.value = self.linear(config.width, shape.heads * shape.value_width)
        self.output = self.linear(shape.heads * shape.value_width, config.width)

    @property
    def scale(self) -> float:
        return float(self.shape.key_width**-0.5)

    def forward(self, stream: Tensor, layer: Layer) -> Tensor:
        queries = self.query(layer.needed(stream))  # (tokens needed, heads * key width)
        keys, values = self.key(stream), self.value(stream)  # (tokens, heads * head width)
        if self.config.log_scaling:
            queries = queries * layer.needed(layer.packed.columns).to(queries).log1p()[:, None]
        if layer.jitter.sharpness != 1:
            queries = queries * layer.jitter.sharpness

        groups, rotate = layer.packed.shapes, layer.positions.rotate
        asking = [group.read_columns if layer.is_last else group.columns for group in groups]
        sizes = [group.rows * len(group.columns) for group in groups]
        asked = [group.rows * len(each) for group, each in zip(groups, asking, strict=True)]
        parts = (torch.split(each, sizes) for each in (keys, values, stream))
        mixed = []
        for group, columns, query, key, value, inputs in zip(
            groups, asking, torch.split(queries, asked), *parts, strict=True
        ):
            query = self._by_head(query, group.rows)  # (rows, heads, queries, key width)
            key = self._by_head(key, group.rows)  # (rows, heads, keys, key width)
            value = self._by_head(value, group.rows)  # (rows, heads, keys, value width)
            query = layer.tapped("attention.query", rotate(query, columns))
            key = layer.tapped("attention.key", rotate(key, group.columns))
            value = layer.tapped("attention.value", value)
            key, value = layer.with_earlier("key", key), layer.with_earlier("value", value)
            inputs = inputs.view(group.rows, len(group.columns), -1)  # (rows, keys, width)
            if layer.positions.overrides("attend"):
                inputs = layer.with_earlier("inputs", inputs)
            heads = self.mix(
                AttentionInputs(layer.number, query, key, columns, inputs), value, layer
            )
            heads = layer.tapped("attention.mixed", heads)  # (rows, heads, queries, value width)
            mixed.append(heads.transpose(1, 2).flatten(2).flatten(0, 1))
        joined = torch.cat(mixed)  # (tokens needed, heads * value width)
        if layer.jitter.gain != 1:
            joined = joined * layer.jitter.gain
        return layer.tapped("attention.output", self.output(joined))

    def _by_head(self, flat: Tensor, rows: int) -> Tensor:
        heads = self.shape.heads
        return flat.view(rows, len(flat) // rows, heads, flat.shape[1] // heads).transpose(1, 2)

    def mix(self, at: AttentionInputs, value: Tensor, layer: Layer) -> Tensor:
        """By torch's fused attention, unless somebody has to see the scores."""
        rows, heads, keys, _ = at.key.shape
        if layer.tap:
            return self.pattern(at, layer) @ value
        dropout = self.config.dropout if self.training else 0.0
        if not layer.positions.is_softmax:
            patterns = (self.pattern(part, layer) for part in in_parts(at, rows * heads * keys))
            return torch.cat([functional.dropout(each, dropout) @ value for each in patterns], 2)
        fused = functional.scaled_dot_product_attention
        if len(at.columns) == keys and not layer.positions.overrides("bias"):
            return fused(at.query, at.key, value, is_causal=True, dropout_p=dropout)
        parts = [
            fused(part.query, at.key, value, layer.masks(part.columns, keys).to(value), dropout)
            for part in in_parts(at, heads * keys)
        ]
        return torch.cat(parts, 2)

    def scores(self, at: AttentionInputs, mask: Tensor) -> Tensor:
        return at.query @ at.key.mT * self.scale + mask.to(at.query)  # (rows, heads, queries, keys)

    def pattern(self, at: AttentionInputs, layer: Layer) -> Tensor:
        mask = layer.masks(at.columns, at.key.shape[2])
        scores = self.scores(at, mask)
        if not layer.tap:
            return layer.positions.attend(scores, at)
        scores = layer.tapped("attention.scores", scores).masked_fill(mask.isinf(), -math.inf)
        if not layer.positions.is_softmax:
            weights = layer.tapped("attention.weights", layer.positions.attend(scores, at))
            return layer.tapped("attention.pattern", weights)
        weights = layer.tapped("attention.weights", (scores - scores.amax(-1, keepdim=True)).exp())
        return layer.tapped("attention.pattern", weights / weights.sum(-1, keepdim=True))


def in_parts(at: AttentionInputs, scores_per_query: int) -> list[AttentionInputs]:
    """So few queries at a time that their scores fit in memory."""
    size = max(1, _MAX_SCORES // scores_per_query)
    if len(at.columns) <= size:
        return [at]
    parts = zip(torch.split(at.query, size, 2), torch.split(at.columns, size), strict=True)
    return [at._replace(query=query, columns=columns) for query, columns in parts]


class Block(nn.Module):
    attention_class: ClassVar[type[Attention]] = Attention
    norm: ClassVar[Callable[[int], nn.Module]] = nn.LayerNorm

    def __init__(self, config: Config, shape: BlockShape) -> None:
        super().__init__()
        self.config, self.shape = config, shape
        self.attention_norm = type(self).norm(config.width)
        self.attention = self.attention_class(config, shape)
        self.mlp_norm = type(self).norm(config.width)
        self.mlp_in = self.attention.linear(config.width, shape.hidden)
        self.mlp_out = self.attention.linear(shape.hidden, config.width)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, stream: Tensor, layer: Layer) -> Tensor:
        stream = layer.tapped("middle", self.attend(stream, layer))  # (tokens needed, width)
        normed = layer.tapped("mlp.input", self.mlp_norm(stream))
        hidden = layer.tapped("mlp.pre", self.mlp_in(normed))  # (tokens needed, hidden)
        hidden = layer.tapped("mlp.post", self.activate(hidden))
        written = layer.tapped("mlp.output", self.mlp_out(hidden))
        return layer.tapped("stream", stream + self.dropout(written))

    def attend(self, stream: Tensor, layer: Layer) -> Tensor:
        normed = layer.tapped("attention.input", self.attention_norm(stream))  # (tokens, width)
        attended: Tensor = self.dropout(self.attention(normed, layer))
        return layer.needed(stream) + attended

    def activate(self, hidden: Tensor) -> Tensor:
        assert isinstance(self.config, ModelConfig)
        return functional.gelu(hidden, approximate=self.config.gelu_approximation)


class Transformer(SequenceModel):
    """`scheme` is a class of position schemes, if not the built-in one that `config.pe` names."""

    traits = TRANSFORMER
    uses_cache = True
    block_class: ClassVar[type[Block]] = Block

    def __init__(self, config: Config, scheme: Callable[..., PositionScheme] | None = None) -> None:
        super().__init__(config)
        self.tap: Tap | None = None
        self.embedding = Table(len(config.vocabulary), config.width)
        self.positions: PositionScheme = (scheme or SCHEMES.built_in_loader(config.pe)())(config)
        self.dropout = nn.Dropout(config.dropout)
        self.layers = [self.block_class(config, shape) for shape in config.blocks]
        self.blocks = nn.ModuleList(self.layers)  # registers them, but forgets their type
        self.final_norm = self.block_class.norm(config.width)
        self.jitters: Sequence[Jitter] = [Jitter()] * len(self.layers)

    def packed_logits(self, packed: Packed, cache: Cache | None = None) -> Tensor:
        self.require_positions(packed.positions_needed)
        tap, masks, last = self.tap, Masks(self.positions), len(self.layers) - 1
        stream = self.positions.embed(self.embedding(packed.tokens), packed)  # (tokens, width)
        stream = self.dropout(stream)
        stream = tap("embedding", stream) if tap else stream
        for number, (block, jitter) in enumerate(zip(self.layers, self.jitters, strict=True)):
            layer = Layer(number, number == last, packed, self.positions, masks, cache, tap, jitter)
            stream = block(stream, layer)
        logits = functional.linear(self.final_norm(stream), self.readout)  # (tokens read, outputs)
        return tap("logits", logits) if tap else logits

    def forward(
        self, tokens: Tensor, cache: Cache | None = None, *, offsets: Ints | None = None
    ) -> Tensor:
        """`offsets` gives each row's first position, if that is not 0."""
        group = all_of(tokens, cache)._replace(offsets=offsets)
        return self.packed_logits(self.pack([group]), cache).view(*tokens.shape, self.outputs)

    def pack(self, groups: Sequence[Group]) -> Packed:
        return pack(groups, self.device, self.positions.numbering())

    def initialize(self, seed: int) -> None:
        """GPT-2's scheme, which starts the matrices that write to the stream smaller."""
        generator = torch.Generator().manual_seed(seed)
        for name, module in self.named_modules():
            deviation = _INITIAL_DEVIATION
            if name.endswith(("attention.output", "mlp_out")):
                deviation /= math.sqrt(2 * len(self.blocks))
            if isinstance(module, Table):
                nn.init.normal_(module.weight, std=deviation, generator=generator)
            elif isinstance(module, nn.Linear) and name.startswith("blocks."):
                nn.init.normal_(module.weight, std=deviation, generator=generator)
                nn.init.zeros_(module.bias)
        self.positions.initialize(generator)

    def tapped(self, tap: Tap) -> Self:
        """The same weights, with each activation passed through `tap` after any earlier one."""
        earlier, other = self.tap, copy.copy(self)
        other.tap = (lambda name, value: tap(name, earlier(name, value))) if earlier else tap
        return other

    @contextmanager
    def jittered(self, jitters: Sequence[Jitter]) -> Iterator[None]:
        before, self.jitters = self.jitters, jitters
        try:
            yield
        finally:
            self.jitters = before

    def use_position_numbers(self, numbering: Numbering | None) -> None:
        self.positions.task_numbering = numbering

    def hidden_matrices(self) -> Iterable[nn.Parameter]:
        return (each for each in self.blocks.parameters() if each.ndim == 2)

    @property
    def readout(self) -> Tensor:
        """The matrix from the stream to the logits."""
        return self.embedding.weight

    @property
    def outputs(self) -> int:
        return len(self.readout)

    @property
    def max_positions(self) -> int | None:
        return self.positions.limit

    def activations_per_token(self) -> int:
        shapes = [block.shape for block in self.layers]
        widths = (max(b.hidden, b.heads * b.key_width, b.heads * b.value_width) for b in shapes)
        return max(self.config.width, *widths)

    def scores_per_row(self, length: int) -> int:
        shapes = [block.shape for block in self.layers]
        return length**2 * max((b.heads for b in shapes if self.tap or b.key_width), default=0)

    def cached_per_token(self) -> int:
        return sum(b.heads * (b.key_width + b.value_width) for b in self.config.blocks)


def require_transformer(model: SequenceModel, needs_one: str) -> Transformer:
    if not isinstance(model, Transformer):
        raise LengthgenError(
            f"{needs_one} works on lengthgen's transformer, and this model has another architecture"
        )
    return model
