"""Causal softmax attention: fused, spelt out, or as a running mean where it ignores content."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from lengthgen.model.config import BlockShape, CompiledConfig, Config
from lengthgen.model.forward_pass import ForwardPass

_MAX_SCORES = 2**24


class Matrix(nn.Linear):
    """A constructed model's: it has no bias and no random start, and may be empty."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, bias=False)

    def reset_parameters(self) -> None:
        pass


class Attention(nn.Module):
    def __init__(self, config: Config, shape: BlockShape) -> None:
        super().__init__()
        self.shape = shape
        self._config = config
        self._compiled = isinstance(config, CompiledConfig)
        self.scale = 1.0 if self._compiled else shape.key_width**-0.5
        linear = Matrix if self._compiled else nn.Linear
        self.query = linear(config.width, shape.heads * shape.key_width)
        self.key = linear(config.width, shape.heads * shape.key_width)
        self.value = linear(config.width, shape.heads * shape.value_width)
        self.output = linear(shape.heads * shape.value_width, config.width)

    def forward(self, stream: Tensor, now: ForwardPass) -> Tensor:
        queries = self.query(now.needed(stream))
        if self._config.log_scaling:
            queries = queries * now.needed(now.packed.columns).to(queries).log1p()[:, None]

        groups = now.packed.shapes
        asking = [group.read_columns if now.read_only else group.columns for group in groups]
        sizes = [group.rows * len(group.columns) for group in groups]
        mixed = []
        for group, columns, *flat in zip(
            groups,
            asking,
            queries.split([g.rows * len(each) for g, each in zip(groups, asking, strict=True)]),
            self.key(stream).split(sizes),
            self.value(stream).split(sizes),
            strict=True,
        ):
            query = self._by_head(flat[0], group.rows, self.shape.key_width)
            key = self._by_head(flat[1], group.rows, self.shape.key_width)
            value = self._by_head(flat[2], group.rows, self.shape.value_width)
            query = now.tapped("attention.query", now.positions.rotate(query, columns))
            key = now.tapped("attention.key", now.positions.rotate(key, group.columns))
            value = now.tapped("attention.value", value)
            if now.cache:
                key = now.cache.extended(now.layer, "key", key)
                value = now.cache.extended(now.layer, "value", value)
            heads = now.tapped("attention.mixed", self._mix(query, key, value, columns, now))
            mixed.append(heads.transpose(1, 2).flatten(2).flatten(0, 1))
        return now.tapped("attention.output", self.output(torch.cat(mixed)))

    def _by_head(self, flat: Tensor, rows: int, width: int) -> Tensor:
        """(rows, heads, columns, head width)"""
        return flat.view(rows, len(flat) // rows, self.shape.heads, width).transpose(1, 2)

    def _mix(
        self, query: Tensor, key: Tensor, value: Tensor, columns: Tensor, now: ForwardPass
    ) -> Tensor:
        if now.tap:
            return self._spelt_out(query, key, value, columns, now)
        if not self.shape.key_width:
            return self._running_mean(value, columns)
        rows, heads, keys, _ = key.shape
        dropout = self._config.dropout if self.training else 0.0
        fused = functional.scaled_dot_product_attention
        if not (self._compiled or now.positions.biases_scores) and len(columns) == keys:
            return fused(query, key, value, is_causal=True, dropout_p=dropout)

        def piece(part: Tensor, at: Tensor) -> Tensor:
            if self._compiled:  # whose proof of exactness is about this arithmetic
                return self._spelt_out(part, key, value, at, now)
            return fused(part, key, value, now.mask(at, keys).to(part), dropout_p=dropout)

        size = max(1, _MAX_SCORES // (heads * keys * (rows if self._compiled else 1)))
        if len(columns) <= size:
            return piece(query, columns)
        return torch.cat(
            list(map(piece, torch.split(query, size, 2), torch.split(columns, size))), 2
        )

    def _spelt_out(
        self, query: Tensor, key: Tensor, value: Tensor, columns: Tensor, now: ForwardPass
    ) -> Tensor:
        mask = now.mask(columns, key.shape[2])
        scores = query @ key.mT * self.scale + mask.to(query)  # (rows, heads, queries, keys)
        for head, band in enumerate(self.shape.bands):
            if band:
                back = columns[:, None] - torch.arange(key.shape[2], device=columns.device)
                inside = band.covers(back)
                scores[:, head] += inside * (band.logit * self._log_lengths(columns, scores))
        if not now.tap:
            return scores.softmax(-1) @ value
        scores = now.tapped("attention.scores", scores).masked_fill(mask.isinf(), -math.inf)
        weights = now.tapped("attention.weights", (scores - scores.amax(-1, keepdim=True)).exp())
        return now.tapped("attention.pattern", weights / weights.sum(-1, keepdim=True)) @ value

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
        return lengths if self._config.log_scaling else torch.ones_like(lengths)
