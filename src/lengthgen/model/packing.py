"""Inputs of several lengths as one flat run of tokens, so that nothing is padded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lengthgen.core.vocabulary import Ints


class Group(NamedTuple):
    """Rows of one length."""

    tokens: Ints
    read_columns: Ints
    """Where logits are wanted, in ascending order."""
    offsets: Ints | None = None
    """The position of each row's first token, if not 0."""


class GroupShape(NamedTuple):
    rows: int
    columns: Tensor
    read_columns: Tensor


@dataclass(frozen=True)
class Packed:
    tokens: Tensor
    columns: Tensor
    """For each token, how many come before it in its row."""
    positions: Tensor
    read: Tensor
    """The indices of the tokens at which logits are wanted."""
    shapes: Sequence[GroupShape]
    positions_needed: int


def pack(groups: Sequence[Group], device: torch.device, *, cached: int = 0) -> Packed:
    """`cached` is the number of tokens that come before each row, in a cache."""

    def flat(*arrays: Ints) -> Tensor:
        return torch.from_numpy(np.concatenate(arrays, axis=None)).to(device)

    columns, positions, read, shapes = [], [], [], []
    start = 0
    for tokens, read_columns, offsets in groups:
        rows, length = tokens.shape
        column = np.broadcast_to(cached + np.arange(length), tokens.shape)
        columns.append(column)
        positions.append(column if offsets is None else column + offsets[:, None])
        read.append(start + length * np.arange(rows)[:, None] + read_columns)
        shapes.append(GroupShape(rows, flat(column[0]), flat(cached + read_columns)))
        start += tokens.size

    return Packed(
        tokens=flat(*(group.tokens for group in groups)),
        columns=flat(*columns),
        positions=flat(*positions),
        read=flat(*read),
        shapes=shapes,
        positions_needed=1 + max(int(each[:, -1].max()) for each in positions),
    )
