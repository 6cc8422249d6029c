"""The verdict on a task for a class of models."""

from lengthgen.core.errors import require_choice
from lengthgen.core.options import POSITION_SCHEMES
from lengthgen.results.records import Verdict
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task
from lengthgen.task.lengths import bins_for, planned_lengths
from lengthgen.task.sources.examples.task import ExampleTask
from lengthgen.verdicts.diversity import diversity_warnings
from lengthgen.verdicts.judge import Judge
from lengthgen.verdicts.ngrams import assuming_distinct_ngrams


def verdict_for(
    task: Task,
    pe: str | None,
    train_length: int | None = None,
    test_length: int | None = None,
    *,
    packed: bool = False,
) -> Verdict:
    pe = task.usual_pe if pe is None else pe
    require_choice("position scheme", pe, POSITION_SCHEMES)
    train_length, test_length = planned_lengths(task, train_length, test_length)
    verdict = Judge(task, pe, train_length).verdict(packed=packed)
    if task.copies_by_ngrams:
        return assuming_distinct_ngrams(verdict, task, train_length, test_length)
    warnings = verdict.warnings
    if isinstance(task, ExampleTask):
        warnings += task.warnings_on(bins_for(task, train_length, test_length))
    elif not (verdict.basis == "raspl" or task.usual_pe == "learned"):
        return verdict
    warnings = (*diversity_warnings(task, train_length, test_length), *warnings)
    return verdict.model_copy(update={"warnings": warnings})


def verdict_on_run(task: Task, run: RunSettings) -> Verdict:
    return verdict_for(task, run.pe, run.train_length, run.test_length, packed=run.training.packed)
