"""Compares a C-RASP program with a task's own answers."""

from collections.abc import Sequence

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.crasp.interpreter import Values
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Examples, Labels


def prefixes_and_targets(task: Task, examples: Examples) -> tuple[Ints, Ints]:
    """The words that a C-RASP program reads, and the answer that is due after each prefix."""
    if not isinstance(task.layout, Labels):
        batch = task.layout.batch(examples, task.vocabulary)
        return batch.tokens[:, 1:], batch.targets
    words = examples.prompts
    targets = np.full((len(words), words.shape[1] + 1), UNSCORED)
    targets[:, task.layout.labelled_prefixes] = examples.answers
    return words, targets


def disagreements(task: Task, predicted: Sequence[str], found: Values, targets: Ints) -> Bools:
    """Where the truth values `found`, for `Out` or each `NEXT` token, miss a scored target."""
    tokens = task.vocabulary.tokens
    required = task.program_outputs()
    provided = predicted or (None,)
    if not required.keys() >= set(provided):
        raise LengthgenError(f"the program's outputs are not the answers of `{task.name}`")
    holds = np.array([[token in required[output] for output in provided] for token in tokens])
    # An answer that needs an output which the program lacks can never be given.
    lacking = frozenset().union(*(required[key] for key in required.keys() - set(provided)))
    out_of_reach = np.array([token in lacking for token in tokens])
    differs = (found != holds[targets]).any(axis=-1)
    return np.asarray((differs | out_of_reach[targets]) & (targets != UNSCORED))
