"""What a study tries next when its models miss their training lengths.

Each rung is decided on validation examples of the training lengths, and keeps the test length.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

from lengthgen.core.errors import LengthgenError
from lengthgen.experiments.plan import Run
from lengthgen.results.records import RunResult, share_correct
from lengthgen.results.run_directory import RESULT
from lengthgen.results.settings import RunSettings
from lengthgen.task.lengths import bins_for
from lengthgen.training.cost import cost_of_run

MOST_RUNGS = 5
VALIDATES_AT_LEAST = 0.99
"""A little above the line for a fit, so that sampling error rarely leaves a model just below."""
_MOST_FLOP = 2e13
"""For one run. It is about five minutes of one core."""
_SHORTER = 0.7
_SHORTEST = 5
_SHORT_ONE_IN = 3

Tried = Sequence[tuple[Run, RunResult]]


def next_rung(runs: Sequence[Run], out: Path, height: int) -> list[Run]:
    """The runs that follow those of the rung `height`.

    The formats and methods of one task climb together, and so keep equal lengths and budgets.
    """
    by_task = defaultdict(list)
    for run in runs:
        by_task[run.task.spec.name].append(run)
    following: list[Run] = []
    for group in by_task.values():
        if height + 1 < MOST_RUNGS and all(RESULT.exists_in(run.directory(out)) for run in group):
            following += _climb([(run, RESULT.read(run.directory(out))) for run in group], height)
    return following


def _climb(tried: Tried, height: int) -> list[Run]:
    cells = defaultdict(list)
    for run, result in tried:
        cells[run.settings.without_seed].append(result)
    missing = [results for results in cells.values() if not _validates(results)]
    if 2 * len(missing) < len(cells):
        return []
    runs = [run for run, _ in tried]
    # A model that is right on the shortest inputs is large enough, and lacks time or finds the
    # longer ones too hard.
    is_too_small = not all(_validates(each, _SHORT_ONE_IN) for each in missing)
    for changes in _remedies(runs[0], height, is_too_small):
        with suppress(LengthgenError):  # as where the shorter lengths have no examples
            following = [_changed(run, changes, height + 2) for run in runs]
            if all(cost_of_run(run.task, run.settings).flop <= _MOST_FLOP for run in following):
                return following
    return []


def _validates(results: Sequence[RunResult], one_in: int = 1) -> bool:
    """On the first of so many equal parts of the training lengths."""
    if not all(each.validation for each in results):  # stored by a release that did not validate
        return all(each.fitted for each in results)
    parts = (each.validation[: -(-len(each.validation) // one_in)] for each in results)
    return median(map(share_correct, parts)) >= VALIDATES_AT_LEAST


def _remedies(run: Run, height: int, is_too_small: bool) -> Iterator[dict[str, int]]:
    """Factors on steps and width, or a training length, the preferred ones first."""
    if run.may_grow:
        if is_too_small and height < 2:
            yield {"steps": 2, "width": 2}
        if height == 0:
            yield {"steps": 2}
    shorter = round(_SHORTER * run.settings.train_length)
    if run.may_shorten and shorter >= _SHORTEST:
        yield {"train_length": shorter}


def _changed(run: Run, changes: Mapping[str, int], attempt: int) -> Run:
    before, update = run.settings, dict[str, Any]()
    model, training = before.model, before.training
    if "width" not in model.unused:
        update["model"] = model.model_copy(update={"width": model.width * changes.get("width", 1)})
    steps = training.steps * changes.get("steps", 1)
    update["training"] = training.model_copy(update={"steps": steps})
    update["train_length"] = changes.get("train_length", before.train_length)
    settings: RunSettings = before.model_copy(
        update=update | {"after": before.without_seed.fingerprint()}
    )
    run.task.require_bins(bins_for(run.task, settings.train_length, settings.test_length))
    return replace(run, settings=settings, differences=run.differences | {"try": attempt})
