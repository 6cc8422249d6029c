"""The positional term of Huang et al.'s regularizer, in the form that they train with."""

from torch import Tensor

from lengthgen.core.memory import require_memory
from lengthgen.model.transformer import Block, Transformer

_COPIES_FOR_GRADIENTS = 4


def position_products(block: Block, positions: Tensor) -> Tensor:
    """Query position i times key position j, as (heads, i, j). Norms and biases are ignored."""
    attention, shape = block.attention, block.shape
    queries, keys = (
        (positions @ each.weight.T).view(len(positions), shape.heads, shape.key_width)
        for each in (attention.query, attention.key)
    )
    return queries.transpose(0, 1) @ keys.permute(1, 2, 0)


def require_room_for_penalty(model: Transformer) -> None:
    if (positions := model.positions.vectors(model.config.context)) is None:
        return
    scores = len(positions) ** 2 * sum(block.shape.heads for block in model.layers)
    require_memory(
        _COPIES_FOR_GRADIENTS * scores * model.readout.itemsize,
        f"the positional penalty over {len(positions):,} positions",
        "lower `--test-length`, or leave out `--training.positional-penalty`",
    )


def positional_penalty(model: Transformer) -> Tensor:
    """Over all heads, the squared products of each position with the earlier ones, per position."""
    total = model.readout.new_zeros(())
    positions = model.positions.vectors(model.config.context)
    if positions is None:
        return total
    products = (position_products(block, positions.to(total)) for block in model.layers)
    return sum((each.tril().square().sum() for each in products), total) / len(positions)
