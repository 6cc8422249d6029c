"""What a position scheme does, as tables that another library can hold.

They are read off the scheme's hooks, so they serve any scheme that such tables describe. For any
other, the comparison of logits fails.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from lengthgen.core.errors import LengthgenError
from lengthgen.model.transformer import Transformer


class PositionTables(NamedTuple):
    """None stands for an effect that the scheme does not have."""

    length: int
    token_scale: float
    vectors: Tensor | None
    """(positions, width), added to the scaled token embeddings."""
    rotations: Tensor | None
    """(positions, pairs, 2): the cosine and sine by which each pair of coordinates turns."""
    biases: Tensor | None
    """(distances, heads), added to the scores."""
    trainable: bool

    def vectors_or_zeros(self, like: Tensor) -> Tensor:
        if self.vectors is None:
            return like.new_zeros(self.length, like.shape[1])
        return self.vectors.to(like)


@torch.no_grad()
def position_tables(model: Transformer, count: int) -> PositionTables:
    _require_tabular(model)
    scheme, vectors = model.positions, model.positions.vectors(count)
    return PositionTables(
        length=count,
        token_scale=scheme.token_scale,
        vectors=None if vectors is None else vectors.clone(),
        rotations=_rotations(model, count),
        biases=_biases(model, count),
        trainable=any(each.requires_grad for each in scheme.parameters()),
    )


def _require_tabular(model: Transformer) -> None:
    scheme = model.positions
    if model.config.entmax:
        fault = "is used with entmax"
    elif scheme.overrides("attend"):
        fault = "computes attention in its own way"
    elif scheme.traits.numbered_by_task:
        fault = "takes its position numbers from the task"
    elif scheme.overrides("embed") and not scheme.overrides("vectors"):
        fault = "changes the embeddings, and has no `vectors` that say how"
    else:
        return
    raise LengthgenError(
        f"the position scheme `{model.config.pe}` {fault}, so it cannot be exported",
        "`lengthgen.load` gives the model as a torch module",
    )


def _rotations(model: Transformer, count: int) -> Tensor | None:
    """Turning (1, 0) gives the cosine and the sine."""
    shape = model.config.blocks[0]
    paired = shape.key_width // 2 * 2
    probe = model.readout.new_zeros(1, shape.heads, count, shape.key_width)
    probe[..., 0:paired:2] = 1
    turned = model.positions.rotate(probe.clone(), torch.arange(count))
    if torch.equal(turned, probe):
        return None
    return turned[0, 0, :, :paired].reshape(count, -1, 2).contiguous()


def _biases(model: Transformer, count: int) -> Tensor | None:
    if (bias := model.positions.bias(torch.arange(count)[None])) is None:
        return None
    return bias[:, 0].T.expand(count, model.config.blocks[0].heads).to(model.dtype)
