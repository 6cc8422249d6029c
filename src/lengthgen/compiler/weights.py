"""A compiled model's weights, to be filled in, from zero."""

from collections.abc import Iterable

import torch
from torch import Tensor

from lengthgen.core.memory import require_memory
from lengthgen.model.block_weights import weights_of
from lengthgen.model.build import with_weights
from lengthgen.model.config import CompiledConfig
from lengthgen.model.exact import ExactTransformer
from lengthgen.model.transformer import Transformer

_COPIES_WHILE_SAVING = 3


def position_table(model: Transformer) -> Tensor:
    return model.get_parameter("positions.table.weight")


def parameter_count(config: CompiledConfig) -> int:
    positions = {"none": 0, "periodic": len(config.periods), "learned": config.context}[config.pe]
    rows = len(config.vocabulary) + len(config.outputs) + positions
    rows += sum(2 * (b.heads * (b.key_width + b.value_width) + b.hidden) for b in config.blocks)
    return rows * config.width


def blank_model(config: CompiledConfig) -> Transformer:
    """Refuses, before it allocates anything, a model that would not fit in memory."""
    dtype, count = getattr(torch, config.dtype), parameter_count(config)
    require_memory(
        _COPIES_WHILE_SAVING * count * dtype.itemsize,
        f"a model of {count:,} parameters ({len(config.blocks)} layers, width {config.width:,})",
        "use smaller `--values` or `--max-length`",
    )
    with torch.device("meta"):
        shapes = ExactTransformer(config).state_dict()
    zeros = {name: torch.zeros(each.shape, dtype=dtype) for name, each in shapes.items()}
    return with_weights(config, zeros).requires_grad_(False)


def enlarged(model: Transformer, config: CompiledConfig, layers: Iterable[int]) -> Transformer:
    """A model of a larger shape, with this one's token matrices, and its blocks at `layers`."""
    result = blank_model(config)
    copy_into(result.embedding.weight, model.embedding.weight)
    copy_into(result.readout, model.readout)
    for block, layer in zip(model.layers, layers, strict=True):
        for target, source in zip(weights_of(result.layers[layer]), weights_of(block), strict=True):
            copy_into(target, source)
    return result


def copy_into(target: Tensor, source: Tensor) -> None:
    """Into the first rows and columns of a tensor that is at least as large."""
    target[tuple(map(slice, source.shape))] = source
