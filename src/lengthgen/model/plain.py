"""A `torch.nn.Module` from token ids to logits, as a `SequenceModel`."""

from collections.abc import Sequence
from typing import Self

from torch import Tensor, nn

from lengthgen.model.base import SequenceModel
from lengthgen.model.cache import Cache
from lengthgen.model.config import ModelConfig
from lengthgen.model.traits import TRANSFORMER
from lengthgen.results.settings import ModelSettings


class PlainModel(SequenceModel):
    def __init__(
        self, config: ModelConfig, module: nn.Module, max_positions: int | None = None
    ) -> None:
        super().__init__(config)
        self.module = module
        self._max_positions = max_positions

    @classmethod
    def around(
        cls, module: nn.Module, vocabulary: Sequence[str], max_positions: int | None = None
    ) -> Self:
        """For a module that was trained elsewhere, whose shape we do not know."""
        shape = ModelSettings(
            layers=1, heads=1, width=2, log_scaling=False, unused=TRANSFORMER.uses
        )
        config = ModelConfig(
            shape=shape, pe="none", context=1, vocabulary=tuple(vocabulary), arch="unknown"
        )
        return cls(config, module, max_positions)

    @property
    def max_positions(self) -> int | None:
        return self._max_positions

    def forward(self, tokens: Tensor, cache: Cache | None = None) -> Tensor:
        logits: Tensor = self.module(tokens)
        return logits
