"""R(T), the regularizer with which Huang et al.'s (2025) ideal learner picks a transformer."""

from collections.abc import Iterable

import numpy as np
import torch
from pydantic import computed_field
from torch import Tensor

from lengthgen.inspection.products import Products
from lengthgen.model.exact import PeriodicPositions
from lengthgen.model.transformer import Transformer
from lengthgen.results.record import Record

_PERIODIC_POSITIONS = 16_384


class Regularizer(Record):
    """Each norm and rank is the largest over the layers and heads."""

    layers_and_heads: int
    parameter_precision: int
    """The fractional bits that it takes to write every weight exactly."""
    rounding_precision: int
    """The bits of the dtype's significand."""
    value_rank: int
    query_key_norm: float
    value_norm: float
    unembedding_norm: float
    mlp_in_norm: float
    mlp_out_norm: float
    position_norm: float
    token_norm: float
    bias_norm: float
    positional: float
    """Over all heads and positions, the squared score that a position gives the first one."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def total(self) -> float:
        return float(sum(value for _, value in self))


def regularizer(model: Transformer, products: Products | None = None) -> Regularizer | None:
    """R(T) of Huang et al. (2025). None for positions that act inside attention."""
    config = model.config
    if not model.positions.is_absolute:
        return None
    products, count = products or Products(model), config.context
    if isinstance(model.positions, PeriodicPositions):
        count = min(count, _PERIODIC_POSITIONS)
    vectors = model.positions.vectors(count)
    positions = torch.zeros(1, config.width) if vectors is None else vectors.detach()
    positions = positions.double()

    heads = [products.head(n, h) for n, b in enumerate(config.blocks) for h in range(b.heads)]
    values = [_singular_values(head.output, head.value) for head in heads]
    tolerance = config.width * torch.finfo(model.readout.dtype).eps
    mlps = [products.mlp(layer) for layer in range(len(config.blocks))]
    biases = [block.mlp_in.bias for block in model.layers if block.mlp_in.bias is not None]
    bands = [band for block in config.blocks for band in block.bands if band]
    readout = products.readout
    gram = readout.T @ readout if len(readout) > config.width else readout @ readout.T
    return Regularizer(
        layers_and_heads=len(config.blocks) + max(block.heads for block in config.blocks),
        parameter_precision=max(map(_fractional_bits, model.parameters())),
        rounding_precision=1 - round(np.log2(torch.finfo(model.readout.dtype).eps)),
        value_rank=max((int((each > tolerance * each[0]).sum()) for each in values), default=0),
        query_key_norm=_largest(_singular_values(head.key, head.query) for head in heads),
        value_norm=_largest(values),
        unembedding_norm=_largest([torch.linalg.eigvalsh(gram).clamp(min=0).sqrt()]),
        mlp_in_norm=_largest(mlp.reads.norm() for mlp in mlps),
        mlp_out_norm=_largest(mlp.writes.norm() for mlp in mlps),
        position_norm=_largest([positions.norm(dim=1)]),
        token_norm=_largest([products.tokens.norm(dim=1)]),
        bias_norm=_largest(bias.detach().double().norm() for bias in biases),
        positional=sum(
            float((positions @ (head.query.T @ (head.key @ positions[0]))).square().sum())
            for head in heads
        )
        + sum(band.logit**2 * (band.far - band.near + 1) for band in bands),
    )


def _singular_values(left: Tensor, right: Tensor) -> Tensor:
    """Of leftᵀ right, without forming that matrix, which is as wide as the model."""
    if not len(left):
        return left.new_zeros(1)
    first, second = (torch.linalg.qr(each.T, mode="r").R for each in (left, right))
    values: Tensor = torch.linalg.svdvals(first @ second.T)
    return values


def _largest(values: Iterable[Tensor]) -> float:
    return max((float(each.max()) for each in values), default=0.0)


def _fractional_bits(weights: Tensor) -> int:
    most = 0
    for part in torch.split(weights.detach().flatten(), 1_000_000):
        fractions, exponents = np.frexp(part[part != 0].double().numpy())
        whole = (fractions * 2.0**53).astype(np.int64)
        lowest_bit = np.frexp(whole & -whole)[1] - 1
        most = max(most, int((53 - exponents - lowest_bit).max(initial=0)))
    return most
