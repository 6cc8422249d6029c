"""Where a C-RASP program differs from a task's own answers."""

import numpy as np

from lengthgen.core.vocabulary import Ints
from lengthgen.crasp import Program
from lengthgen.crasp.interpreter import outputs
from lengthgen.evaluation.agreement import disagreements, prefixes_and_targets
from lengthgen.task.base import Task
from lengthgen.task.layout import Examples


def wrong_rows(program: Program, task: Task, examples: Examples) -> Ints:
    renumbered = program.alphabet.encode(task.vocabulary.tokens, allow_foreign=True)
    words, targets = prefixes_and_targets(task, examples)
    found = outputs(program, renumbered[words])
    return np.flatnonzero(disagreements(task, program.predicted, found, targets).any(axis=1))
