"""A training step in PyTorch, for any model, on any device and any number of ranks."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lengthgen.core.seeds import Stream, integer_seed
from lengthgen.evaluation.predictor import scored_columns
from lengthgen.model.base import SequenceModel
from lengthgen.model.build import seed_python_and_numpy
from lengthgen.model.jitter import Jitter, jitter_at
from lengthgen.model.packing import Group
from lengthgen.model.penalty import positional_penalty, require_room_for_penalty
from lengthgen.model.transformer import require_transformer
from lengthgen.results.settings import RunSettings
from lengthgen.task.layout import UNSCORED
from lengthgen.training.data import ShiftedBatch
from lengthgen.training.distributed import Ranks
from lengthgen.training.optimizer import Optimizer


class AutogradBackend:
    def __init__(self, model: SequenceModel, settings: RunSettings, ranks: Ranks) -> None:
        self._model, self._settings, self._ranks = model, settings, ranks
        self._parameters = [each for each in model.parameters() if each.requires_grad]
        self._optimizer = Optimizer(model, settings.training)
        self._penalized = None
        if settings.training.positional_penalty and ranks.is_rank_zero:
            self._penalized = require_transformer(model, "the positional penalty")
            require_room_for_penalty(self._penalized)

    @staticmethod
    def unsupported(model: SequenceModel, settings: RunSettings, ranks: int) -> str | None:
        return None

    @classmethod
    def for_run(cls, model: SequenceModel, settings: RunSettings, ranks: Ranks) -> Self:
        return cls(model, settings, ranks)

    def step(self, groups: Sequence[ShiftedBatch], step: int) -> Tensor:
        # Whatever is random in a model depends on the step alone, so a resumed run repeats it.
        seed = integer_seed(Stream.DROPOUT, self._settings.seed, step) + self._ranks.own
        torch.manual_seed(seed)
        if self._settings.arch_code or self._settings.pe_code:
            seed_python_and_numpy(seed)
        with self._jittered(step):
            loss = self._own_loss(groups)
        if self._penalized:
            weight = self._settings.training.positional_penalty
            loss = loss + weight * positional_penalty(self._penalized)
        if loss.requires_grad:
            loss.backward()  # type: ignore[no-untyped-call]
        loss = self._ranks.add_up(loss, self._parameters)
        self._optimizer.step(step)
        return loss.detach()

    def state(self) -> Mapping[str, Tensor]:
        return self._optimizer.state()

    def _jittered(self, step: int) -> AbstractContextManager[None]:
        if not self._settings.training.jitter:
            return nullcontext()
        model = require_transformer(self._model, "jitter")
        drawn = jitter_at(step, model.config, self._settings.seed)
        return model.jittered([Jitter(*each) for each in drawn.tolist()])

    def _own_loss(self, groups: Sequence[ShiftedBatch]) -> Tensor:
        """This rank's part of the batch's loss."""
        if self._ranks.count == 1:
            return batch_loss(self._model, groups)
        own = self._ranks.share_of(groups)
        if not (scored := _count_scored(own)):
            return self._parameters[0].new_zeros(())
        return batch_loss(self._model, own) * (scored / _count_scored(groups))


def batch_loss(model: SequenceModel, groups: Sequence[ShiftedBatch]) -> Tensor:
    """Mean cross-entropy over all the scored tokens of a step."""
    inputs, targets = [], []
    for batch, offsets in groups:
        columns = scored_columns(batch)
        inputs.append(Group(batch.tokens, columns, offsets))
        targets.append(batch.targets[:, columns])
    flat_targets = torch.from_numpy(np.concatenate(targets, axis=None)).to(model.device)
    logits = model.packed_logits(model.pack(inputs))
    return functional.cross_entropy(logits, flat_targets, ignore_index=UNSCORED)


def _count_scored(groups: Sequence[ShiftedBatch]) -> int:
    return sum(int((batch.targets != UNSCORED).sum()) for batch, _ in groups)
