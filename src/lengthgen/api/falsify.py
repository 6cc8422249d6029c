"""Looking for the shortest input that a model gets wrong."""

import math
from typing import Unpack

from lengthgen.api.arguments import command
from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.options import MAX_MODEL_LENGTH
from lengthgen.core.predictor_options import QueryOptions
from lengthgen.core.seeds import MAX_SEED
from lengthgen.evaluation.load import ModelLike, Request, load
from lengthgen.evaluation.predictor import Predictor
from lengthgen.falsification.examiner import Budget
from lengthgen.falsification.summary import search_for_error
from lengthgen.results.records import Falsification
from lengthgen.task.lengths import planned_lengths
from lengthgen.task.resolve import TaskLike

DEFAULT_SECONDS = 30
MAX_SECONDS = 7 * 24 * 3600
MAX_QUERIES = 10**10


@command
def falsify(
    directory: ModelLike,
    *,
    task: TaskLike | None = None,
    regex: str | None = None,
    max_length: int | None = None,
    seconds: float | None = None,
    queries: int | None = None,
    seed: int = 0,
    **options: Unpack[QueryOptions],
) -> Falsification:
    """Search for the shortest input that a model gets wrong. It takes whatever `eval` takes.

    Lengths go up to `max_length`, by default the test length. The search stops after `seconds` or
    `queries`, or after 30 seconds if neither is given. With `queries` alone, the same `seed` gives
    the same result.

    >>> import lengthgen
    >>> result = lengthgen.falsify(lambda word: word[:3], task="copy_letters", queries=500)
    >>> result.counterexample.length
    4
    """
    budget = _budget(seconds, queries)
    require_between("the seed", seed, 0, MAX_SEED)
    if max_length is not None:
        require_between("the greatest length", max_length, 1, MAX_MODEL_LENGTH)

    predictor = load(Request(directory, task, regex, options, seed))
    longest = max_length or _usual_length(predictor, options.get("train_length"))
    tested, lengths = predictor.task, range(1, longest + 1)
    if longest > (tested.longest or longest):
        tested.require_testable(lengths)
    if not any(tested.mixture(range(n, n + 1)) for n in lengths):
        tested.require_lengths(lengths)
    predictor.require_length(longest)
    predictor.prepare(())
    with predictor.computing():
        return search_for_error(predictor, longest, budget, seed)


def _usual_length(predictor: Predictor, train_length: int | None) -> int:
    task, run = predictor.task, predictor.run_settings
    usual = run.test_length if run else planned_lengths(task, train_length, None)[1]
    return predictor.longest_usable(min(usual, task.longest or usual))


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
