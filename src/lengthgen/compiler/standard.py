"""From a Limit Transformer to one with learned positions: Lemma 47 of Huang et al. (2025)."""

import math
from collections.abc import Sequence

import torch

from lengthgen.compiler.circuit import START
from lengthgen.compiler.weights import copy_into, enlarged, position_table
from lengthgen.compiler.windows import BAND_LOGIT
from lengthgen.core.errors import LengthgenError
from lengthgen.model.block_weights import BlockWeights, weights_of
from lengthgen.model.config import BlockShape, CompiledConfig
from lengthgen.model.transformer import Transformer

MAX_PERIOD = 1_000
_BEATS_UNIFORM = 1.25
"""A head that favours the start token gives it 1.5 times its uniform share at least, and any other
head gives it no more than that share."""


def to_standard(limit: Transformer, context: int, *, invariant: bool = False) -> Transformer:
    """Each band becomes a banded matrix between one-hot positions.

    Periodic positions are simply tabulated, which is right only if the start token is at position
    0. With `invariant`, two first layers work them out from the distance to the start token.
    """
    old = limit.config
    assert isinstance(old, CompiledConfig)
    period = math.lcm(*(each.modulus for each in old.periods)) if invariant else 1
    if period > MAX_PERIOD:
        raise LengthgenError(
            f"the period {period:,} would take as many heads, and the limit is {MAX_PERIOD:,}",
            "use `--architecture standard`",
        )
    one_hot = period > 1 or any(block.bands for block in old.blocks)
    names = [*old.directions, *(f"position {k}" for k in range(context if one_hot else 0))]
    places = slice(old.width, len(names))
    blocks = [
        shape.model_copy(update={"key_width": context, "bands": ()}) if shape.bands else shape
        for shape in old.blocks
    ]
    if period > 1:
        roles = ("position", "copied position", "weight at distance")
        names += [f"{role} {k} mod {period}" for role in roles for k in range(period)]
        names.append("uniform weight")
        blocks = [*_phase_shapes(context, period), *blocks]
    changes = {
        "directions": tuple(names),
        "blocks": tuple(blocks),
        "pe": "learned",
        "periods": (),
        "context": context,
        "log_scaling": old.log_scaling or period > 1,
    }
    layers = range(len(blocks) - len(old.blocks), len(blocks))
    model = enlarged(limit, old.model_copy(update=changes), layers)

    position_table(model)[:, places].fill_diagonal_(1)
    for layer, shape in zip(layers, old.blocks, strict=True):
        _spell_out_bands(weights_of(model.layers[layer]), shape, places)
    if period > 1:
        _find_phase(model, limit, places, period)
    elif (vectors := limit.positions.vectors(context)) is not None:
        copy_into(position_table(model), vectors)
    return model


def _spell_out_bands(weights: BlockWeights, shape: BlockShape, places: slice) -> None:
    for head, band in enumerate(shape.bands):
        if band:
            count = places.stop - places.start
            back = torch.arange(count)[:, None] - torch.arange(count)
            weights.query[head, :, places].fill_diagonal_(1)
            weights.key[head, :, places] = band.logit * band.covers(back)


def _phase_shapes(context: int, period: int) -> Sequence[BlockShape]:
    return (
        BlockShape(heads=1, key_width=context, value_width=period, hidden=0),
        BlockShape(
            heads=period + 1, key_width=period, value_width=1, hidden=period, heaviside=period
        ),
    )


def _find_phase(model: Transformer, limit: Transformer, places: slice, period: int) -> None:
    assert isinstance(limit.config, CompiledConfig)
    phase, copied, weight = (
        slice(places.stop + k * period, places.stop + (k + 1) * period) for k in range(3)
    )
    identity, table = torch.eye(period), position_table(model)
    table[:, phase] = identity[torch.arange(len(table)) % period]

    # No query or key may read a periodic part of the positions, or the regularizer would grow with
    # the context. So each token first attends to itself, and copies its phase.
    copy = weights_of(model.layers[0])
    copy.query[0, :, places].fill_diagonal_(BAND_LOGIT)
    copy.key[0, :, places].fill_diagonal_(1)
    copy.value[0, :, phase] = copy.output[0, :, copied] = identity

    # Head s favours the keys s places back, modulo the period. The last head is uniform.
    find, periodic = weights_of(model.layers[1]), limit.positions.vectors(period)
    assert periodic is not None
    for back in range(period):
        find.query[back, :, copied] = BAND_LOGIT * identity.roll(back, 1)
        find.key[back, :, copied] = identity
    find.value[:, 0, limit.config.directions.index(START)] = 1
    find.output[:, 0, weight.start :].fill_diagonal_(1)
    find.reads[:, weight] = identity
    find.reads[:, -1] = -_BEATS_UNIFORM
    copy_into(find.writes, periodic)
    model.embedding.weight[-1, : periodic.shape[1]] += periodic[0]
