"""Where a RASP-L program differs from a task's own answers.

A program that predicts every token of the right answer, given the tokens before it, also generates
that answer. So one pass over each example is enough.
"""

from itertools import islice

import numpy as np

from lengthgen import raspl
from lengthgen.core.vocabulary import Ints
from lengthgen.raspl.engine import outputs
from lengthgen.raspl.graph import Graph
from lengthgen.raspl.stepper import continuation
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Examples


def wrong_rows(graph: Graph, task: Task, examples: Examples) -> Ints:
    batch, codes = task.layout.batch(examples, task.vocabulary), task.token_codes
    sizes = batch.sizes()
    wrong = np.zeros(len(sizes), bool)
    for size in np.unique(sizes):  # no padding, which a user's function might choke on
        tokens, targets = (part[sizes == size, :size] for part in batch)
        differs = outputs(graph, codes[tokens]) != codes[targets]
        wrong[sizes == size] = (differs & (targets != UNSCORED)).any(axis=1)
    return np.flatnonzero(wrong)


def generated(graph: Graph, task: Task, prompt: Ints, *, most: int) -> list[str]:
    """What the program writes after a prompt, up to `<eos>` or a number that is no token."""
    codes = task.token_codes
    opening = codes[task.layout.opening(prompt[None], task.vocabulary)[0]].tolist()
    names = dict(zip(codes.tolist(), task.vocabulary.tokens, strict=True))
    tokens = []
    for code in islice(continuation(graph, opening), most):
        tokens.append(names.get(code, f"<{code}>"))
        if code == raspl.EOS or code not in names:
            break
    return tokens
