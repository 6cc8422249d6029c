"""A stored model, for a user's own code."""

import os
from pathlib import Path

from lengthgen.evaluation.stored import open_compiled, open_trained, trained_weights
from lengthgen.model.base import SequenceModel
from lengthgen.model.positions import PositionScheme
from lengthgen.model.registry import Choice
from lengthgen.task.resolve import TaskLike


def load(
    directory: str | os.PathLike[str],
    *,
    arch: Choice | None = None,
    pe: Choice | None = None,
    task: TaskLike | None = None,
) -> SequenceModel:
    """The trained or compiled model in a directory, as a torch module on the CPU, in eval mode.

    It maps token ids (batch, length) to logits (batch, length, vocab_size), and the token with id
    `n` is `model.vocabulary[n]`. Opening a model never runs code, so a plug-in has to be named
    again as `arch` or `pe`, and so has a Python `task` from which the model takes its positions.
    """
    path = Path(directory)
    if compiled := open_compiled(path):
        return compiled.model
    model = trained_weights(path, arch=arch, pe=pe)
    schemes = (each for each in model.modules() if isinstance(each, PositionScheme))
    if any(each.traits.numbered_by_task for each in schemes):
        return open_trained(path, task, arch=arch, pe=pe)[0].cpu()
    return model
