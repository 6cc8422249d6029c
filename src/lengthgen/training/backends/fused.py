"""A whole training step in one call of the compiled kernel."""

from collections.abc import Mapping, Sequence
from ctypes import CDLL
from typing import Self

import torch
from torch import Tensor

from lengthgen.model.fused import interface
from lengthgen.model.fused.kernel import Kernel, unsupported
from lengthgen.model.jitter import jitter_at
from lengthgen.model.transformer import Transformer
from lengthgen.results.settings import RunSettings, TrainingSettings
from lengthgen.training import optimizer
from lengthgen.training.data import ShiftedBatch
from lengthgen.training.distributed import Ranks


class FusedBackend:
    """It keeps the state of autograd's optimizer, so either backend resumes the other's run."""

    @staticmethod
    def unsupported(model: torch.nn.Module, settings: RunSettings, ranks: int) -> str | None:
        """Why this backend cannot train this run, if it cannot."""
        if settings.model.dropout:
            return "the kernel has no dropout"
        if settings.training.positional_penalty:
            return "the kernel has no positional penalty"
        if ranks > 1:
            return "the kernel does not share a step among ranks"
        return unsupported(model)

    @classmethod
    def for_run(cls, model: torch.nn.Module, settings: RunSettings, ranks: Ranks) -> Self:
        assert isinstance(model, Transformer)
        return cls(model, settings.training, seed=settings.seed)

    def __init__(
        self,
        model: Transformer,
        settings: TrainingSettings,
        library: CDLL | None = None,
        seed: int = 0,
    ) -> None:
        self._settings, self._config, self._seed = settings, model.config, seed
        self._optimizer = optimizer.Optimizer(model, settings)
        slots = list(self._optimizer.slots())
        sizes = [slot.parameter.numel() for slot in slots]
        flat = torch.zeros(sum(sizes), dtype=torch.float32)
        self.gradients = {
            slot.parameter: part.view_as(slot.parameter)
            for slot, part in zip(slots, torch.split(flat, sizes), strict=True)
        }
        """For each parameter, its gradient in the last step, before clipping."""
        described = interface.Optimizer(
            parameters=(interface.Trained * len(slots))(*map(self._describe, slots)),
            count=len(slots),
            gradients=flat.data_ptr(),
            gradient_count=len(flat),
            max_gradient_norm=optimizer.MAX_GRADIENT_NORM,
            beta1=optimizer.BETAS[0],
            beta2=optimizer.BETAS[1],
            epsilon=optimizer.EPSILON,
            momentum=optimizer.MOMENTUM,
            newton_schulz=optimizer.NEWTON_SCHULZ,
            newton_schulz_steps=optimizer.NEWTON_SCHULZ_STEPS,
        )
        self._kernel = Kernel(model, gradients=self.gradients, optimizer=described, library=library)

    def step(self, groups: Sequence[ShiftedBatch], step: int) -> float:
        settings = self._settings
        scale = optimizer.rate_scale(settings, step)
        if settings.jitter:
            self._kernel.jitters[:] = jitter_at(step, self._config, self._seed)
        return self._kernel.train_step(
            [(*batch, offsets) for batch, offsets in groups],
            adamw_rate=settings.learning_rate * scale,
            muon_rate=settings.muon_rate * scale,
        )

    def state(self) -> Mapping[str, Tensor]:
        return self._optimizer.state()

    def _describe(self, slot: optimizer.Slot) -> interface.Trained:
        parameter = slot.parameter
        return interface.Trained(
            parameter=(parameter.data_ptr(), self.gradients[parameter].data_ptr()),
            rows=len(parameter),
            columns=parameter.numel() // len(parameter),
            mean=slot.mean.data_ptr(),
            square=None if slot.square is None else slot.square.data_ptr(),
            steps=None if slot.steps is None else slot.steps.data_ptr(),
            weight_decay=slot.weight_decay,
        )
