"""Checking a user's architecture or position scheme against the contract."""

from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import RunOptions
from lengthgen.model.registry import Choice
from lengthgen.task.resolve import TaskLike, resolve
from lengthgen.training.settings import plan_run

_USUAL_TASK = "parity"


def model_errors(
    *, arch: Choice | None = None, pe: Choice | None = None, task: TaskLike | None = None
) -> list[LengthgenError]:
    """What training on this task would refuse the model for."""
    try:
        plan_run(resolve(task or _USUAL_TASK), pe, 0, RunOptions(), arch=arch)
    except LengthgenError as error:
        return [error]
    return []
