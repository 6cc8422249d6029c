"""Rotary positions with whole periods."""

import math

import torch
from torch import Tensor

from lengthgen.core.errors import UnsuitableMethodError
from lengthgen.model.config import ModelConfig
from lengthgen.model.fused.effects import PositionEffects
from lengthgen.model.periods import periods_in
from lengthgen.model.schemes.rope import RotaryPositions
from lengthgen.model.traits import SchemeTraits


class PeriodicRotaryPositions(RotaryPositions):
    """arXiv:2608.11909: a pair with the period m turns by 2π (i mod m) / m. The rest stay still."""

    traits = SchemeTraits(theory="periodic rotations", options={"periods": "2,3,4"})

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self._periods = periods_in(config.shape.options)
        head_width = config.width // config.shape.heads
        if 2 * len(self._periods) >= head_width:
            raise UnsuitableMethodError(
                f"{len(self._periods)} periods need heads wider than {2 * len(self._periods)}, and "
                f"these are {head_width} wide",
                "raise `--model.width`, or give fewer `--model.options.periods`",
            )

    def angles(self, columns: Tensor) -> Tensor:
        periods = torch.tensor(self._periods, dtype=torch.float64, device="cpu")
        return 2 * math.pi * (columns[:, None] % periods) / periods

    def effects(self) -> PositionEffects:
        return PositionEffects(angles=lambda count: self.angles(torch.arange(count)))
