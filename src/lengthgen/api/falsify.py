"""Looking for the shortest input that a model gets wrong."""

import math
import os
from pathlib import Path

from lengthgen.api.arguments import command
from lengthgen.compiler.compiled import Compiled
from lengthgen.core.errors import LengthgenError, located, require_between
from lengthgen.core.options import MAX_MODEL_LENGTH
from lengthgen.core.seeds import MAX_SEED
from lengthgen.evaluation.compiled_scores import require_scorable
from lengthgen.evaluation.stored import compiled_task, open_compiled, open_trained
from lengthgen.evaluation.subjects import CompiledSubject, Subject, TrainedSubject
from lengthgen.falsification.examiner import Budget
from lengthgen.falsification.summary import search_for_error
from lengthgen.model.device import repeatable
from lengthgen.results.records import Falsification
from lengthgen.task.base import Task
from lengthgen.task.layout import Labels
from lengthgen.task.lengths import planned_lengths
from lengthgen.task.resolve import TaskLike
from lengthgen.task.windows import context_size, require_room

DEFAULT_SECONDS = 30
MAX_SECONDS = 7 * 24 * 3600
MAX_QUERIES = 10**10


@command
def falsify(
    directory: str | os.PathLike[str],
    *,
    max_length: int | None = None,
    seconds: float | None = None,
    queries: int | None = None,
    seed: int = 0,
    task: TaskLike | None = None,
    precision: int | None = None,
) -> Falsification:
    """Search for the shortest input that a trained or compiled model gets wrong.

    Lengths go up to `max_length`, by default the test length. The search stops after `seconds` or
    `queries`, or after 30 seconds if neither is given. With `queries` alone, the same `seed` gives
    the same result. `task` and `precision` are as for `eval`.
    """
    budget = _budget(seconds, queries)
    require_between("the seed", seed, 0, MAX_SEED)
    if max_length is not None:
        require_between("the greatest length", max_length, 1, MAX_MODEL_LENGTH)

    subject: Subject
    if compiled := open_compiled(Path(directory), precision):
        require_scorable(compiled)
        tested, threads = compiled_task(compiled, task), 1
        longest = max_length or _longest_exact(compiled, tested)
        subject, positions = CompiledSubject(compiled, tested), _positions(tested, longest)
        tested.require_testable(range(1, longest + 1))
    else:
        model, tested, settings = open_trained(Path(directory), task, precision)
        longest, window = max_length or settings.test_length, settings.training.window
        tested.require_testable(range(1, longest + 1))
        require_room(tested, window, longest)
        subject, threads = TrainedSubject(model, tested, window), settings.threads
        positions = context_size(tested, settings, max(tested.mixture(range(1, longest + 1))))
    with located(f"length {longest}"):
        subject.model.require_positions(positions)
    with repeatable(subject.model.device, threads):
        return search_for_error(subject, longest, budget, seed)


def _budget(seconds: float | None, queries: int | None) -> Budget:
    if queries is not None:
        require_between("the number of queries", queries, 1, MAX_QUERIES)
    if seconds is None:
        return Budget(seconds=DEFAULT_SECONDS) if queries is None else Budget(queries=queries)
    if not isinstance(seconds, int | float) or not 0 < seconds <= MAX_SECONDS:
        raise LengthgenError(
            f"the seconds must be above 0 and at most {MAX_SECONDS:,}, not {seconds!r}"
        )
    return Budget(seconds=seconds, queries=queries or math.inf)


def _longest_exact(compiled: Compiled, task: Task) -> int:
    """The task's usual test length, or as much of it as the weights are exact for."""
    usual = min(planned_lengths(task, None, None)[1], task.longest or MAX_MODEL_LENGTH)
    lengths = range(usual, 1, -1)
    return next((n for n in lengths if _positions(task, n) <= compiled.config.context), 1)


def _positions(task: Task, length: int) -> int:
    """What a compiled model reads: its own start token, and no markers after a word."""
    return 1 + (length if isinstance(task.layout, Labels) else task.input_size(length))
