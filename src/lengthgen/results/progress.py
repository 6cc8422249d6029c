"""How commands tell their caller that training is under way. They never print."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from lengthgen.results.settings import RunSettings


@dataclass(frozen=True)
class RunProgress:
    """Where one training run stands."""

    task: str
    pe: str
    seed: int
    step: int
    steps: int
    finished: bool

    @classmethod
    def of(cls, task: str, settings: RunSettings, step: int, *, finished: bool) -> "RunProgress":
        return cls(task, settings.pe, settings.seed, step, settings.training.steps, finished)


ProgressCallback: TypeAlias = Callable[[RunProgress], None]
