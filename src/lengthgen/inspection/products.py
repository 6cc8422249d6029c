"""The product functions of Huang et al. (2025): the numbers that fix what a model computes.

The paper's model has no layer norm. Its linear part, the centring and the gain, is folded into the
matrices that read from it; its division and all biases are left out. Attention's scale is included,
and so is the band of a Limit Transformer's head.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import torch
from torch import Tensor, nn

from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.memory import require_memory
from lengthgen.model.block_weights import weights_of
from lengthgen.model.transformer import Transformer
from lengthgen.results.record import Record

Path: TypeAlias = Sequence[tuple[int, int]]
"""The heads, as (layer, head), through whose values a vector passes, earliest first."""

MAX_POSITIONS = 1_024


class Invariance(Record):
    """How translation-invariant one head's products are. Each share is 1 if they exactly are."""

    layer: int
    head: int
    by_distance: float
    """Of the variance of the position-position products, the share that distance explains."""
    by_token: float
    """Of the squared token-position products, the share that does not vary with position."""


class Head(NamedTuple):
    """Each has shape (head width, width)."""

    query: Tensor
    key: Tensor
    value: Tensor
    output: Tensor


class Mlp(NamedTuple):
    reads: Tensor
    writes: Tensor


class Products:
    def __init__(self, model: Transformer) -> None:
        self._model = model

    @cached_property
    def tokens(self) -> Tensor:
        return self._model.embedding.weight.detach().double() * self._model.positions.token_scale

    @cached_property
    def positions(self) -> Tensor:
        count = min(self._model.config.context, MAX_POSITIONS)
        vectors = self._model.positions.vectors(count)
        if vectors is None:
            return self.tokens.new_zeros(count, self._model.config.width)
        return vectors.detach().double()

    @cached_property
    def readout(self) -> Tensor:
        return _folded(self._model.readout, self._model.final_norm)

    def mlp(self, layer: int) -> Mlp:
        block = self._model.layers[layer]
        weights = weights_of(block)
        return Mlp(_folded(weights.reads, block.mlp_norm), weights.writes.double())

    def head(self, layer: int, head: int) -> Head:
        require_between("the layer", layer, 0, len(self._model.layers) - 1)
        block = self._model.layers[layer]
        if not block.shape.heads:
            raise LengthgenError(f"layer {layer} has no heads")
        require_between("the head", head, 0, block.shape.heads - 1)
        weights = weights_of(block)
        query, key, value = (_folded(each[head], block.attention_norm) for each in weights[:3])
        return Head(query * block.attention.scale, key, value, weights.output[head].double())

    def scores(
        self,
        layer: int,
        head: int,
        query: str,
        key: str,
        query_path: Path = (),
        key_path: Path = (),
    ) -> Tensor:
        """What each source of a query and each source of a key add to a head's score."""
        own = self.head(layer, head)
        queries = self._arriving(query, query_path, layer) @ own.query.T
        keys = self._arriving(key, key_path, layer) @ own.key.T
        products = _multiplied(queries, keys)
        bands = self._model.layers[layer].shape.bands
        direct = query == key == "position" and not (query_path or key_path)
        if direct and bands and (band := bands[head]):
            back = _distances(len(products))
            products += band.logit * band.covers(back)
        return products

    def readings(self, reader: str, source: str, path: Path = ()) -> Tensor:
        """What each source adds to each logit, or to each unit of an MLP."""
        layers = len(self._model.layers)
        if reader == "logits":
            return _multiplied(self.readout, self._arriving(source, path, layers))
        layer = self._mlp_layer(reader, "`logits`", layers)
        return _multiplied(self.mlp(layer).reads, self._arriving(source, path, layer + 0.5))

    def invariance(self, layer: int, head: int) -> Invariance:
        """Its memory does not grow with the vocabulary, which enters only by its Gram matrix."""
        back = _distances(len(self.positions))
        products, back = (
            self.scores(layer, head, "position", "position")[back >= 0],
            back[back >= 0],
        )
        means = torch.bincount(back, products) / torch.bincount(back)
        by_distance = _explained(
            (products - means[back]).square().sum(), (products - products.mean()).square().sum()
        )
        own, varying = self.head(layer, head), torch.zeros(2, dtype=torch.float64)
        for of_token, of_position in ((own.query, own.key), (own.key, own.query)):
            gram, seen = of_token @ self._token_gram @ of_token.T, self.positions @ of_position.T
            varying += torch.stack([(x @ gram * x).sum() for x in (seen - seen.mean(0), seen)])
        by_token = _explained(*varying)
        return Invariance(layer=layer, head=head, by_distance=by_distance, by_token=by_token)

    @cached_property
    def _token_gram(self) -> Tensor:
        return self.tokens.T @ self.tokens

    def _arriving(self, source: str, path: Path, before: float) -> Tensor:
        """Attention runs at time `layer`, and the MLP half a layer later."""
        if source in ("token", "position"):
            vectors, time = self.tokens if source == "token" else self.positions, -1.0
        else:
            layer = self._mlp_layer(source, "`token`, `position`", len(self._model.layers))
            vectors, time = self.mlp(layer).writes, layer + 0.5
        times = [time, *(layer for layer, _ in path), before]
        if times != sorted(set(times)):
            raise LengthgenError(f"`{source}` and the heads on its path must come in order, first")
        for step in path:
            own = self.head(*step)
            vectors = vectors @ own.value.T @ own.output
        return vectors

    @staticmethod
    def _mlp_layer(name: str, others: str, layers: int) -> int:
        found = re.fullmatch(r"blocks\.([0-9]{1,4})\.mlp", name)
        if not found or int(found[1]) >= layers:
            raise LengthgenError(
                f"`{name}` is no part of the model", f"give {others} or one like `blocks.0.mlp`"
            )
        return int(found[1])


def _folded(matrix: Tensor, norm: nn.Module) -> Tensor:
    if not isinstance(norm, nn.LayerNorm):
        return matrix.detach().double()
    gained = matrix.detach().double() * norm.weight.detach()
    return gained - gained.mean(-1, keepdim=True)


def _multiplied(rows: Tensor, columns: Tensor) -> Tensor:
    what = f"a table of {len(rows):,} by {len(columns):,} products"
    require_memory(len(rows) * len(columns) * rows.dtype.itemsize, what, "ask for other sources")
    return rows @ columns.T


def _distances(count: int) -> Tensor:
    return torch.arange(count)[:, None] - torch.arange(count)


def _explained(left_over: Tensor, total: Tensor) -> float:
    return float((1 - left_over / total).clamp(0, 1)) if total > 1e-20 else 1.0
