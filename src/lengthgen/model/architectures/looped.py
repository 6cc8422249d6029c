"""A looped transformer, whose depth grows with its input."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from lengthgen.model.base import SequenceModel
from lengthgen.model.cache import Cache
from lengthgen.model.config import ModelConfig
from lengthgen.model.masks import Masks
from lengthgen.model.packing import Group, Numbering, Packed, all_of
from lengthgen.model.positions import PositionScheme
from lengthgen.model.traits import ArchitectureTraits
from lengthgen.model.transformer import Layer, Transformer


class Looped(SequenceModel):
    """Fan et al. (2025): Z ← Blocks(Z + input), from Z = 0.

    The logits at a token are read after one loop for each token up to it. A count that went by the
    whole row would tell each token how many follow.
    """

    traits = ArchitectureTraits(
        takes_positions=True,
        uses=("layers", "heads", "width", "log_scaling", "windowed_heads", "entmax"),
        muon=True,
        model={"layers": 1, "heads": 4, "width": 32, "log_scaling": False},
        training={"lengths_per_batch": 1, "steps": 3_000, "muon_rate": 0.01, "weight_decay": 0.3},
        published={
            "parity": "Fan et al. (2025) hold parity at twice their training length with it"
        },
    )
    uses_cache = True

    def __init__(self, config: ModelConfig, scheme: Callable[..., PositionScheme]) -> None:
        super().__init__(config)
        self.body = Transformer(config, scheme)

    def forward(self, tokens: Tensor, cache: Cache | None = None) -> Tensor:
        logits = self.packed_logits(self.pack([all_of(tokens, cache)]), cache)
        return logits.view(*tokens.shape, self.outputs)

    def packed_logits(self, packed: Packed, cache: Cache | None = None) -> Tensor:
        self.require_positions(packed.positions_needed)
        columns, done = packed.columns[packed.read], cache.length if cache else 0
        stream = self.body.readout.new_zeros(len(packed.tokens), self.config.width)
        if cache:
            packed, stream = self._joined(packed, stream, cache)
        loops = range(done, 1 + max(int(group.columns[-1]) for group in packed.shapes))
        read = stream[packed.read]
        streams = self._looped(stream, packed, loops, cache)
        for loop in loops:
            stream = next(streams)
            read = torch.where(columns[:, None] == loop, stream.index_select(0, packed.read), read)
        if cache:
            cache.state["stream"] = stream.view(packed.shapes[0].rows, -1, self.config.width)
        return functional.linear(read, self.body.readout)

    def _joined(self, fresh: Packed, stream: Tensor, cache: Cache) -> tuple[Packed, Tensor]:
        """Take new tokens through the loops that the earlier ones have had, and join the two."""
        ((rows, _, read_columns),) = fresh.shapes
        tokens = cache.extended("tokens", fresh.tokens.view(rows, -1, 1))[..., 0]
        if not cache.length:
            return fresh, stream
        *_, stream = self._looped(stream, fresh, range(cache.length), cache, cache.length)
        stream = torch.cat([cache.state["stream"], stream.view(rows, -1, self.config.width)], 1)
        whole = self.pack([Group(tokens.cpu().numpy(), read_columns.cpu().numpy())])
        return whole, stream.flatten(0, 1)

    def _looped(
        self, stream: Tensor, packed: Packed, loops: range, cache: Cache | None, cached: int = 0
    ) -> Iterator[Tensor]:
        """The stream (tokens, width) after each of these loops."""
        body, masks = self.body, Masks(self.body.positions)
        embedded = body.positions.embed(body.embedding(packed.tokens), packed)
        embedded = functional.layer_norm(embedded, embedded.shape[-1:])  # as large as the stream
        for loop in loops:
            own = _CacheOfLoop(cache, loop, cached) if cache else None
            stream = stream + embedded
            for number, block in enumerate(body.layers):
                layer = Layer(number, False, packed, body.positions, masks, own, None)
                stream = block(stream, layer)
            stream = body.final_norm(stream)
            yield stream

    def pack(self, groups: Sequence[Group]) -> Packed:
        return self.body.pack(groups)

    def initialize(self, seed: int) -> None:
        self.body.initialize(seed)

    def use_position_numbers(self, numbering: Numbering | None) -> None:
        self.body.use_position_numbers(numbering)

    def hidden_matrices(self) -> Iterable[nn.Parameter]:
        return self.body.hidden_matrices()

    @property
    def max_positions(self) -> int | None:
        return self.body.max_positions

    def activations_per_token(self) -> int:
        return self.body.activations_per_token()

    def scores_per_row(self, length: int) -> int:
        return self.body.scores_per_row(length)

    def cached_per_token(self) -> int:
        return self.config.context * self.body.cached_per_token()


class _CacheOfLoop(Cache):
    """One loop's keys and values, which are kept in the cache of the whole model."""

    def __init__(self, whole: Cache, loop: int, length: int) -> None:
        super().__init__(whole.capacity)
        self.state, self.length, self._loop = whole.state, length, loop

    def extended(self, key: Hashable, fresh: Tensor) -> Tensor:
        return super().extended((self._loop, key), fresh)
