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
    length: int
    reads: int
    read_mask: Tensor | None
    """Which keys each read column may see; None if the only one is the last, which sees all."""


@dataclass(frozen=True)
class Packed:
    tokens: Tensor
    positions: Tensor
    log_lengths: Tensor
    """For each token, the logarithm of the number of tokens that it attends to."""
    read: Tensor
    """The indices of the tokens at which logits are wanted."""
    shapes: Sequence[GroupShape]
    positions_needed: int


def pack(groups: Sequence[Group], device: torch.device) -> Packed:
    columns, positions, read, shapes = [], [], [], []
    start = 0
    for tokens, read_columns, offsets in groups:
        rows, length = tokens.shape
        column = np.broadcast_to(np.arange(length), tokens.shape)
        columns.append(column)
        positions.append(column if offsets is None else column + offsets[:, None])
        read.append(start + length * np.arange(rows)[:, None] + read_columns)
        mask = None
        if read_columns[0] < length - 1:
            mask = torch.from_numpy(np.arange(length) <= read_columns[:, None]).to(device)
        shapes.append(GroupShape(rows, length, len(read_columns), mask))
        start += tokens.size

    def flat(arrays: Sequence[Ints]) -> Tensor:
        return torch.from_numpy(np.concatenate(arrays, axis=None)).to(device)

    return Packed(
        tokens=flat([group.tokens for group in groups]),
        positions=flat(positions),
        log_lengths=torch.log1p(flat(columns))[:, None],
        read=flat(read),
        shapes=shapes,
        positions_needed=1 + max(int(each[:, -1].max()) for each in positions),
    )
