"""Running a task in Python on fixed seeds, to identify it by its code and its behaviour."""

import hashlib
import math
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.user_code import UserCode, blame, error_at
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.layout import Continuation
from lengthgen.turing.program import Token

_MOST_LENGTHS_TRIED = 200
_MOST_LENGTHS_OF_A_RUN = 1_000


class SamplerFailedError(LengthgenError):
    """Past the training length this need be no fault: a sampler of distinct tokens runs out."""


def sampled(
    sample: Callable[[int, np.random.Generator], Iterable[Token]],
    length: int,
    rng: np.random.Generator,
) -> Iterable[Token]:
    try:
        return sample(length, rng)
    except Exception as cause:
        error = blame(cause, sample, f"sampling at length {length}")
        remedy = "if the task has no such length, lower `--test-length`"
        raise SamplerFailedError(error.message, error.remedy or remedy, error.span) from cause


def identified(task: Task, code: UserCode, sample: object) -> TaskSpec:
    """The task's spec, which now changes with any edit, so that old runs are never reused."""
    with code.watching():
        digest = _digest_of_examples(task, sample)
    identity = None if code.is_self_contained() else code.identity()
    return task.spec.model_copy(update={"digest": digest, "code": identity})


def probe(task: Task, code: UserCode, longest: int) -> str:
    """A digest of examples up to this length. The files read for them join the code's identity."""
    digest, rng = hashlib.sha256(), generator(Stream.CHECK, longest)
    with code.watching():
        for length in spaced(longest, _MOST_LENGTHS_OF_A_RUN):
            with suppress(SamplerFailedError):
                drawn = task.draw(length, 2, rng, range(0))
                digest.update(repr([part.tolist() for part in drawn]).encode())
    return digest.hexdigest()


def _digest_of_examples(task: Task, sample: object) -> str:
    def behaviour() -> bytes:
        rng = generator(Stream.CHECK)
        drawn = []
        for length in spaced(3 * task.train_length)[::-1]:
            try:
                drawn.append([part.tolist() for part in task.draw(length, 6, rng, range(0))])
            except SamplerFailedError:
                if length <= task.train_length:
                    raise
        layout = task.layout
        if isinstance(layout, Continuation):  # stored digests know no other kind of it
            layout = Continuation(layout.separator)
        return repr([task.alphabet.tokens, layout, drawn]).encode()

    if (first := behaviour()) != behaviour():
        raise error_at(
            sample,
            "the task gave different examples for the same seed",
            "draw all randomness from the `rng` that `sample` is given",
        )
    return hashlib.sha256(first).hexdigest()[:16]


def spaced(longest: int, most: int = _MOST_LENGTHS_TRIED) -> range:
    """The lengths from this one down: all of them, unless they are very many."""
    return range(longest, 0, -math.ceil(longest / most))
