"""A block's matrices, seen head by head."""

from typing import NamedTuple

from torch import Tensor

from lengthgen.model.transformer import Block


class BlockWeights(NamedTuple):
    """Views of a block's matrices, each with the stream as its last axis."""

    query: Tensor
    key: Tensor
    value: Tensor
    output: Tensor
    """These four have shape (heads, head width, width)."""
    reads: Tensor
    writes: Tensor
    """These two have shape (hidden, width)."""


def weights_of(block: Block) -> BlockWeights:
    shape, attention, width = block.shape, block.attention, block.mlp_in.in_features
    return BlockWeights(
        attention.query.weight.detach().view(shape.heads, shape.key_width, width),
        attention.key.weight.detach().view(shape.heads, shape.key_width, width),
        attention.value.weight.detach().view(shape.heads, shape.value_width, width),
        attention.output.weight.detach()
        .view(width, shape.heads, shape.value_width)
        .permute(1, 2, 0),
        block.mlp_in.weight.detach(),
        block.mlp_out.weight.detach().T,
    )
