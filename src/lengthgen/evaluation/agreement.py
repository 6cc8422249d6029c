"""Compares a C-RASP program with a task's own answers."""

from collections.abc import Sequence

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.crasp import Program
from lengthgen.crasp.interpreter import Values, outputs
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Examples, Labels

_EXAMPLES_PER_LENGTH = 16
_SHORT_LENGTHS = 12


def confirm_on_samples(program: Program, task: Task) -> str:
    """Say what was compared. A difference is a bug in the catalogue, and raises."""
    among = range(1, 3 * task.train_length + 1)
    possible = list(task.mixture(among))
    lengths = sorted({*possible[:_SHORT_LENGTHS], *possible[:: -max(1, len(possible) // 4)]})
    rng = generator(Stream.CHECK)
    for length in lengths:
        examples = task.draw(length, _EXAMPLES_PER_LENGTH, rng, among)
        if (row := first_disagreement(program, task, examples)) is not None:
            prompt = task.alphabet.spell(examples.prompts[row])
            raise AssertionError(f"bug in lengthgen: the program of {task.name} fails on {prompt}")
    count = len(lengths) * _EXAMPLES_PER_LENGTH
    return f"{count} random examples of lengths {lengths[0]} to {lengths[-1]}"


def first_disagreement(program: Program, task: Task, examples: Examples) -> int | None:
    """The first example on which some output of the program is not what the answer requires."""
    renumbered = program.alphabet.encode(task.vocabulary.tokens, allow_foreign=True)
    words, targets = prefixes_and_targets(task, examples)
    found = outputs(program, renumbered[words])
    wrong = disagreements(task, program.predicted, found, targets).any(axis=1)
    return int(wrong.argmax()) if wrong.any() else None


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
