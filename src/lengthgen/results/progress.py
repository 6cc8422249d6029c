"""How commands tell their caller that training is under way. They never print."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from lengthgen.results.settings import DEFAULT_ARCH, RunSettings


class StepReport(NamedTuple):
    """What the training loop says of itself. The measures are those of its curve's last point."""

    step: int
    loss: float | None = None
    accuracy: float | None = None


@dataclass(frozen=True)
class RunProgress:
    """Where one training run stands."""

    task: str
    pe: str
    seed: int
    step: int
    steps: int
    finished: bool
    arch: str = DEFAULT_ARCH
    loss: float | None = None
    """The mean over the latest steps, once there is one."""
    accuracy: float | None = None
    """Exact match on a recent training batch."""

    @classmethod
    def of(
        cls, task: str, settings: RunSettings, at: StepReport | int, *, finished: bool
    ) -> "RunProgress":
        step, loss, accuracy = StepReport(at) if isinstance(at, int) else at
        steps = settings.training.steps
        return cls(
            task, settings.pe, settings.seed, step, steps, finished, settings.arch, loss, accuracy
        )


ProgressCallback: TypeAlias = Callable[[RunProgress], None]
