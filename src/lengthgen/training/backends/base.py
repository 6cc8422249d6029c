"""What the training loop asks of a backend."""

from collections.abc import Mapping, Sequence
from typing import Protocol, Self

from torch import Tensor

from lengthgen.model.base import SequenceModel
from lengthgen.results.settings import RunSettings
from lengthgen.training.data import ShiftedBatch
from lengthgen.training.distributed import Ranks


class Backend(Protocol):
    @staticmethod
    def unsupported(model: SequenceModel, settings: RunSettings, ranks: int) -> str | None:
        """Why it cannot train this model, if it cannot."""

    @classmethod
    def for_run(cls, model: SequenceModel, settings: RunSettings, ranks: Ranks) -> Self:
        """It updates the model's own tensors in place."""

    def step(self, groups: Sequence[ShiftedBatch], step: int) -> Tensor | float:
        """Update the weights on one batch, and return its mean loss. Steps count from 0."""

    def state(self) -> Mapping[str, Tensor]:
        """The optimizer's live tensors. All backends name them alike, and so share checkpoints."""
