"""Muon for a model's hidden matrices and AdamW for the rest, with a linear schedule."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from lengthgen.model.base import SequenceModel
from lengthgen.model.positions import PositionScheme
from lengthgen.results.settings import TrainingSettings

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
NEWTON_SCHULZ_STEPS = 5
MAX_GRADIENT_NORM = 1.0
BETAS, EPSILON = (0.9, 0.999), 1e-8


class Slot(NamedTuple):
    """A parameter with its live state. Muon's momentum is a `mean` with no `square` or `steps`."""

    parameter: Tensor
    weight_decay: float
    mean: Tensor
    square: Tensor | None = None
    steps: Tensor | None = None


class Optimizer:
    """`torch.optim.Muon` orthogonalizes one matrix at a time in bfloat16, which many CPUs emulate
    slowly. This one does all matrices of a shape at once, in float32."""

    def __init__(self, model: SequenceModel, settings: TrainingSettings) -> None:
        self._settings = settings
        self._parameters = [each for each in model.parameters() if each.requires_grad]
        hidden = set(model.hidden_matrices()) if settings.muon_rate else set()
        schemes = (each for each in model.modules() if isinstance(each, PositionScheme))
        positional = {parameter for scheme in schemes for parameter in scheme.parameters()}
        by_shape, by_decay = defaultdict(list), defaultdict(list)
        for parameter in self._parameters:
            if parameter in hidden:
                by_shape[parameter.shape].append(parameter)
            else:
                more = settings.position_decay if parameter in positional else 0
                decay = settings.weight_decay + more if parameter.ndim == 2 else 0.0
                by_decay[decay].append(parameter)
        self._muon = [
            (group, torch.zeros_like(torch.stack([*group]))) for group in by_shape.values()
        ]
        self._adamw = [_AdamW(group, decay) for decay, group in by_decay.items()]

    @torch.no_grad()
    def step(self, step: int) -> None:
        """Apply the gradients of this step, counted from 0, and clear them."""
        torch.nn.utils.clip_grad_norm_(self._parameters, MAX_GRADIENT_NORM)
        scale = rate_scale(self._settings, step)
        for group in self._adamw:
            group.step(self._settings.learning_rate * scale)
        rate = self._settings.muon_rate * scale
        for matrices, momentum in self._muon:
            gradients = torch.stack(gradients_of(matrices))
            momentum.lerp_(gradients, 1 - MOMENTUM)
            updates = _orthogonalize(gradients.lerp_(momentum, MOMENTUM))
            rows, columns = updates.shape[1:]
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - rate * self._settings.weight_decay)
                matrix.sub_(update, alpha=rate * max(1, rows / columns) ** 0.5)
        for parameter in self._parameters:
            parameter.grad = None

    def state(self) -> Mapping[str, Tensor]:
        """The live tensors: copy into them to restore a checkpoint."""
        tensors = [momentum for _, momentum in self._muon]
        tensors += [tensor for group in self._adamw for tensor in group.state()]
        return {f"optimizer.{number}": tensor for number, tensor in enumerate(tensors)}

    def slots(self) -> Iterator[Slot]:
        """The same tensors by parameter, for a backend that applies the update itself."""
        for matrices, momenta in self._muon:
            for matrix, momentum in zip(matrices, momenta, strict=True):
                yield Slot(matrix, self._settings.weight_decay, momentum)
        for group in self._adamw:
            yield from group.slots()


class _AdamW:
    """Torch's fused update, without the optimizer class, which takes seconds to import."""

    def __init__(self, parameters: list[torch.nn.Parameter], decay: float) -> None:
        self._parameters = parameters
        self._decay = decay
        self._means = [torch.zeros_like(each) for each in parameters]
        self._squares = [torch.zeros_like(each) for each in parameters]
        self._steps = [each.new_zeros((), dtype=torch.float32) for each in parameters]
        self._fused = not any(each.is_complex() for each in parameters)

    def step(self, rate: float) -> None:
        adamw(
            list(self._parameters),
            gradients_of(self._parameters),
            self._means,
            self._squares,
            [],
            self._steps,
            fused=self._fused,
            foreach=False,
            amsgrad=False,
            beta1=BETAS[0],
            beta2=BETAS[1],
            lr=rate,
            weight_decay=self._decay,
            eps=EPSILON,
            maximize=False,
        )

    def state(self) -> Iterator[Tensor]:
        yield from (*self._means, *self._squares, *self._steps)

    def slots(self) -> Iterator[Slot]:
        states = zip(self._parameters, self._means, self._squares, self._steps, strict=True)
        return (Slot(parameter, self._decay, *state) for parameter, *state in states)


def rate_scale(settings: TrainingSettings, step: int) -> float:
    """Up in a line over the warm-up, then down in a line to 0."""
    if step < settings.warmup_steps:
        return (step + 1) / settings.warmup_steps
    return (settings.steps - step) / (settings.steps - settings.warmup_steps)


def gradients_of(parameters: Sequence[Tensor]) -> list[Tensor]:
    return [torch.zeros_like(each) if each.grad is None else each.grad for each in parameters]


def _orthogonalize(matrices: Tensor) -> Tensor:
    """Push every singular value towards 1, by the Newton-Schulz iteration of Jordan et al."""
    tall = matrices.shape[1] > matrices.shape[2]
    wide = matrices.mT if tall else matrices
    wide = wide / torch.linalg.matrix_norm(wide, keepdim=True).clamp(min=1e-7)
    a, b, c = NEWTON_SCHULZ
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    result: Tensor = wide.mT if tall else wide
    return result
