"""Fits products of position vectors to a function of distance (Huang et al., 2025, appendix G.2).

The vectors are trained on short windows at every offset, and tested on longer ones. So this shows,
without any task, which functions of distance carry over to distances that were never seen.
"""

import math

import numpy as np
import torch
from torch import Tensor

from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Ints
from lengthgen.experiments.papers.position_functions import FUNCTIONS, POSITIONS, WINDOWS
from lengthgen.model.device import repeatable

_BATCH_SIZE, _RATE, _PENALTY = 64, 1e-3, 0.01


def fit(function: str, width: int, steps: int, seed: int) -> tuple[float, ...]:
    """The mean squared error on all windows of each size."""
    places = np.arange(POSITIONS)
    holds = FUNCTIONS[function](places[:, None] - places)
    wanted = torch.from_numpy(holds).float() * 2 * math.log(WINDOWS[0])
    rng = generator(Stream.WEIGHTS, seed)
    vectors, query, key = parameters = [
        torch.from_numpy(rng.uniform(-bound, bound, (rows, width))).float().requires_grad_()
        for rows, bound in ((POSITIONS, 1), (width, width**-0.5), (width, width**-0.5))
    ]

    def error(offsets: Ints, window: int) -> Tensor:
        return windowed_error((vectors @ query) @ (vectors @ key).T, wanted, offsets, window)

    optimizer = torch.optim.Adam(parameters, _RATE, fused=True)
    rng = generator(Stream.TRAINING, seed)
    with repeatable(torch.device("cpu"), threads=1):
        for _ in range(steps):
            loss = error(rng.integers(POSITIONS - WINDOWS[0] + 1, size=_BATCH_SIZE), WINDOWS[0])
            loss = loss + _PENALTY * sum(each.square().mean() for each in parameters)
            optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
        with torch.no_grad():
            return tuple(error(places[: POSITIONS - size + 1], size).item() for size in WINDOWS)


def windowed_error(products: Tensor, wanted: Tensor, offsets: Ints, window: int) -> Tensor:
    """The mean squared error over the pairs j <= i of each window.

    Windows overlap, so each pair is computed once and weighted by how many of them hold it.
    """
    started = torch.from_numpy(np.bincount(offsets, minlength=len(products)).cumsum()).to(products)
    ended = torch.cat([started.new_zeros(window), started[:-window]])
    holding = (started - ended[:, None]).clamp(min=0).tril()  # start by j, and have not ended by i
    return (holding * (products - wanted).square()).sum() / holding.sum()
