"""From a model with Heaviside units to one with ReLUs alone, for libraries that have no other."""

import torch

from lengthgen.compiler.circuit import ALWAYS, START
from lengthgen.compiler.weights import copy_into, enlarged, position_table
from lengthgen.model.block_weights import weights_of
from lengthgen.model.config import BlockShape, CompiledConfig
from lengthgen.model.transformer import Transformer
from lengthgen.results.settings import NO_POSITIONS

_GAIN = 2.0**64
"""No step's input z is ever near 0 on this scale. A power of two adds no rounding."""


def with_relus_only(model: Transformer) -> Transformer:
    """A step takes two layers: s = ReLU(-gain z) goes to a scratch direction, and ReLU(1 - s) is
    the step. The second layer also clears the scratch."""
    old = model.config
    assert isinstance(old, CompiledConfig)
    shapes: list[BlockShape] = []
    layers = []
    for shape in old.blocks:
        layers.append(len(shapes))
        shapes.append(shape.model_copy(update={"heaviside": 0}))
        if shape.heaviside:
            shapes.append(
                BlockShape(heads=0, key_width=0, value_width=0, hidden=2 * shape.heaviside)
            )
    scratch = [f"scratch {k}" for k in range(max(shape.heaviside for shape in old.blocks))]
    changes = {"directions": (*old.directions, *scratch), "blocks": tuple(shapes)}
    result = enlarged(model, old.model_copy(update=changes), layers)
    if old.pe != NO_POSITIONS:
        copy_into(position_table(result), position_table(model))
    for layer, shape in zip(layers, old.blocks, strict=True):
        if not (steps := shape.heaviside):
            continue
        first, second = map(weights_of, result.layers[layer : layer + 2])
        own_scratch = slice(old.width, old.width + steps)
        second.reads[:steps, [old.directions.index(name) for name in (START, ALWAYS)]] = 1
        second.writes[:steps] = first.writes[:steps]
        first.reads[:steps] *= -_GAIN
        first.writes[:steps] = 0
        identity = torch.eye(steps)
        first.writes[:steps, own_scratch] = second.reads[steps:, own_scratch] = identity
        second.reads[:steps, own_scratch] = second.writes[steps:, own_scratch] = -identity
    return result
