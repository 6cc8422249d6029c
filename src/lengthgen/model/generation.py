"""Greedy generation for a batch of prompts, with a cache if the model keeps one."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor

from lengthgen.core.errors import RunFailedError, require_between
from lengthgen.core.vocabulary import Ints
from lengthgen.model.base import SequenceModel
from lengthgen.model.blame import blamed
from lengthgen.model.cache import Cache
from lengthgen.model.packing import Group

Chooser: TypeAlias = Callable[[Tensor], Ints]
"""From the logits of each row to its next token."""

_MAX_CACHED_VALUES = 50_000_000


class SlidingWindow(NamedTuple):
    """The model sees at most the last `size` tokens, read afresh from position 0.

    Old entries cannot just be dropped from the cache, since later ones still reflect them. When
    the window is full it moves on by `stride` tokens and is read again.
    """

    size: int
    stride: int = 1

    def start(self, length: int) -> int:
        """The first token that is seen, when there are `length` so far."""
        return max(0, -((self.size - length) // self.stride) * self.stride)


def likeliest_token(logits: Tensor) -> Ints:
    return logits.argmax(-1).cpu().numpy()


def generate(
    model: SequenceModel,
    prompts: Sequence[Ints] | Ints,
    most: int,
    stops: Collection[int] = (),
    *,
    window: SlidingWindow | None = None,
    choose: Chooser = likeliest_token,
) -> list[Ints]:
    """For each prompt, up to `most` further tokens. A token in `stops` is included, and ends it."""
    if window:
        require_between("the window's stride", window.stride, 1, window.size)
    if not len(prompts):
        return []
    longest = max(map(len, prompts)) + most
    window = window or SlidingWindow(longest)
    per_token = model.cached_per_token()
    rows = max(1, _MAX_CACHED_VALUES // (min(window.size, longest) * max(1, per_token)))
    return [
        written
        for first in range(0, len(prompts), rows)
        for written in _continue(
            model, prompts[first : first + rows], most, list(stops), window, choose
        )
    ]


@torch.inference_mode()
def _continue(
    model: SequenceModel,
    prompts: Sequence[Ints] | Ints,
    most: int,
    stops: list[int],
    window: SlidingWindow,
    choose: Chooser,
) -> list[Ints]:
    """All rows advance together from the shortest prompt; a longer one supplies its own tokens."""
    sizes = np.array([len(prompt) for prompt in prompts])
    ends = sizes + most
    tokens = np.zeros((len(prompts), ends.max()), np.int64)
    for row, prompt in zip(tokens, prompts, strict=True):
        row[: len(prompt)] = prompt

    active, length = np.arange(len(prompts)), int(sizes.min())
    cache, start = Cache(min(window.size, tokens.shape[1])), 0
    while most and len(active):
        if window.start(length) != start:
            cache, start = Cache(cache.capacity), window.start(length)
        earlier, fresh = np.hsplit(tokens[active, start:length], [cache.length])
        packed = model.pack([Group(fresh, np.array([fresh.shape[1] - 1]), earlier=earlier)])
        with blamed(model.plug_ins, "generating", model, RunFailedError):
            logits = model.packed_logits(packed, cache if model.uses_cache else None)
        if model.uses_cache:
            cache.length = length - start
        chosen, writing = choose(logits), sizes[active] <= length
        tokens[active[writing], length] = chosen[writing]
        length += 1
        ends[active[writing & np.isin(chosen, stops)]] = length
        if not (going := ends[active] > length).all():
            active = active[going]
            cache.keep_rows(torch.from_numpy(np.flatnonzero(going)).to(model.device))
    return [row[size:end] for row, size, end in zip(tokens, sizes, ends, strict=True)]
