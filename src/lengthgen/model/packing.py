"""Inputs of several lengths as one flat run of tokens, so that nothing is padded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor

from lengthgen.core.vocabulary import Ints
from lengthgen.model.cache import Cache

Numbering: TypeAlias = Callable[[Ints], Ints]
"""From rows of tokens to a position for each, which depends on no later token."""


class Group(NamedTuple):
    """Rows of one length."""

    tokens: Ints
    read_columns: Ints
    """Where logits are wanted, in ascending order."""
    offsets: Ints | None = None
    """The position of each row's first token, if not 0."""
    earlier: Ints | None = None
    """The tokens that come before these, and are in a cache."""


def all_of(tokens: Tensor, cache: Cache | None) -> Group:
    """Rows that are read at every token, and follow those of the cache."""
    length, earlier = tokens.shape[1], None
    if cache:
        earlier = cache.extended("tokens", tokens[..., None])[:, :-length, 0].cpu().numpy()
    return Group(tokens.cpu().numpy(), np.arange(length), earlier=earlier)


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
    """Its column, or the number that the scheme gives it, plus its row's offset."""
    read: Tensor
    """The indices of the tokens at which logits are wanted."""
    shapes: Sequence[GroupShape]
    positions_needed: int


def pack(
    groups: Sequence[Group], device: torch.device, numbering: Numbering | None = None
) -> Packed:
    def flat(*arrays: Ints) -> Tensor:
        return torch.from_numpy(np.concatenate(arrays, axis=None)).to(device)

    columns, positions, read, shapes = [], [], [], []
    start = 0
    for tokens, read_columns, offsets, earlier in groups:
        cached = 0 if earlier is None else earlier.shape[1]
        rows, length = tokens.shape
        column = np.broadcast_to(cached + np.arange(length), tokens.shape)
        columns.append(column)
        numbers = column
        if numbering:
            whole = tokens if earlier is None else np.hstack([earlier, tokens])
            numbers = numbering(whole)[:, cached:]
        positions.append(numbers if offsets is None else numbers + offsets[:, None])
        read.append(start + length * np.arange(rows)[:, None] + read_columns)
        shapes.append(GroupShape(rows, flat(column[0]), flat(cached + read_columns)))
        start += tokens.size

    return Packed(
        tokens=flat(*(group.tokens for group in groups)),
        columns=flat(*columns),
        positions=flat(*positions),
        read=flat(*read),
        shapes=shapes,
        positions_needed=1 + max(int(each.max()) for each in positions),
    )
