"""What a run will cost, roughly. It counts every step, although a run may stop early."""

from statistics import fmean
from typing import NamedTuple

from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task

_FLOP_PER_SECOND = 8e10
_SECONDS_PER_LAYER_AND_STEP = 2e-4
"""Both rates are those of the fused backend on one server core. Autograd is slower."""
_FORWARD_AND_BACKWARD = 3


class Cost(NamedTuple):
    flop: float
    core_seconds: float


def cost_of_run(task: Task, settings: RunSettings) -> Cost:
    model, training = settings.model, settings.training
    lengths = task.mixture(range(1, settings.train_length + 1))
    sizes = [task.context_size(length, training.window) for length in lengths]
    tokens = fmean(sizes, lengths.values())
    per_layer = 24 * model.width**2 + 2 * tokens * model.width
    per_token = model.layers * per_layer + 2 * model.width * len(task.vocabulary)
    return cost_of_steps(training.steps, training.batch_size * tokens * per_token, model.layers)


def cost_of_steps(steps: int, forward_flop: float, layers: float) -> Cost:
    flop = steps * _FORWARD_AND_BACKWARD * forward_flop
    return Cost(flop, flop / _FLOP_PER_SECOND + steps * layers * _SECONDS_PER_LAYER_AND_STEP)
