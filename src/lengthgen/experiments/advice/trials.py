"""Trains a suggestion beside its control, and compares their final answers on long inputs."""

from collections.abc import Callable
from pathlib import Path
from statistics import median

from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import RunOptions
from lengthgen.core.wording import percent
from lengthgen.experiments.advice.rewrites import Variant
from lengthgen.results.advice import Confirmation, Trial
from lengthgen.results.records import FITS_AT_LEAST, Bin, Study
from lengthgen.results.run_directory import RUNS_FOLDER, run_name
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task
from lengthgen.task.distribution import describe_lengths
from lengthgen.task.lengths import planned_lengths
from lengthgen.training.settings import plan_run

CONFIRMING_GAIN = 0.3


def within_reach(task: Task, options: RunOptions) -> RunOptions:
    """Test no further than the task's tokens last, if they last beyond the training length."""
    train_length, test_length = planned_lengths(task, options.get("train_length"), None)
    if task.longest is not None and train_length < task.longest < test_length:
        return RunOptions(test_length=task.longest) | options
    return options


def compare(
    suggested: Variant,
    control: Variant,
    options: RunOptions,
    study: Callable[..., Study],
    out: Path | None,
) -> Confirmation:
    variants = {"suggested": suggested, "control": control}
    usual = min(each.task.train_length for each in variants.values())
    train_length = options.get("train_length") or usual
    options = options | {"train_length": train_length}
    if (options.get("test_length") or 2 * train_length) < 2 * train_length:
        raise LengthgenError(
            "a suggestion is confirmed at twice the training length", "raise `--test-length`"
        )
    long = _twice([each.task for each in variants.values()], train_length)
    for each in variants.values():  # so that a mistake shows before any training, not halfway
        plan_run(each.task, each.pe, 0, within_reach(each.task, options), arch=each.arch)

    def trial(role: str, variant: Variant) -> Trial:
        result = study(
            *([] if variant.source is None else [variant.source]),
            regex=() if variant.regex is None else variant.regex,
            pe=variant.pe,
            arch=variant.arch,
            out=out and out / role,
            **variant.options,
            **within_reach(variant.task, options),
        )
        return _scored(result, variant.task, long)

    ours, theirs = map(trial, variants, variants.values())
    gain = round(median(ours.at_twice_the_length) - median(theirs.at_twice_the_length), 9)
    return Confirmation(
        confirmed=gain >= CONFIRMING_GAIN,
        gain=gain,
        summary=_summary(ours, theirs, gain, train_length, long),
        train_length=train_length,
        length_min=long.start,
        length_max=long[-1],
        suggested=ours,
        control=theirs,
    )


def _twice(tasks: list[Task], train_length: int) -> range:
    """Twice the training length, and as few below it as make a fair test: at one length, `(aa)*`
    would have only one answer."""
    longest = 2 * train_length
    for shortest in range(longest, train_length, -1):
        try:
            for task in tasks:
                task.require_testable(range(shortest, longest + 1))
        except LengthgenError as error:
            refusal = error
        else:
            return range(shortest, longest + 1)
    raise LengthgenError(
        f"there is no test at twice the training length {train_length}: {refusal.message}",
        "choose another `--train-length`",
    )


def _scored(result: Study, task: Task, long: range) -> Trial:
    (finding,) = result.findings
    runs = Path(result.report).parent / RUNS_FOLDER
    settings = [run.settings for run in finding.runs]
    short = range(1, settings[0].train_length + 1)
    scores = [_final_answers(runs / run_name(each), task, each, [short, long]) for each in settings]
    on_short, on_long = zip(*scores, strict=True)
    return Trial(
        task=finding.verdict.task,
        pe=finding.verdict.pe,
        arch=finding.verdict.arch,
        read_at=finding.verdict.read_at,
        on_training_lengths=on_short,
        at_twice_the_length=on_long,
        command=result.command,
        report=result.report,
    )


def _final_answers(
    directory: Path, task: Task, settings: RunSettings, bins: list[range]
) -> list[float]:
    # These load torch, which advice without training does not need.
    from lengthgen.evaluation.runs import evaluate
    from lengthgen.model.device import pick_device, repeatable
    from lengthgen.model.store import load_model

    model = load_model(directory, pick_device(), planned=True)
    model.use_position_numbers(task.position_numbers)
    with repeatable(model.device, settings.threads):
        return [_right(evaluate(model, task, lengths, settings)) for lengths in bins]


def _right(measured: Bin) -> float:
    """Without a scratchpad all that is written is the final answer, and exact match is the share
    that greedy generation gets right."""
    return measured.exact_match if measured.final_answer is None else measured.final_answer


def _summary(ours: Trial, theirs: Trial, gain: float, train_length: int, long: range) -> str:
    seeds = len(ours.at_twice_the_length)
    text = (
        f"{'Confirmed' if gain >= CONFIRMING_GAIN else 'Not confirmed'}: trained up to length "
        f"{train_length} and tested at {describe_lengths(long)}, the final answer is right "
        f"{percent(median(ours.at_twice_the_length))} of the time with the suggestion and "
        f"{percent(median(theirs.at_twice_the_length))} without "
        f"({f'median of {seeds} seeds' if seeds > 1 else 'one seed'})."
    )
    if gain < CONFIRMING_GAIN:
        text += f" Confirming takes a gain of {CONFIRMING_GAIN * 100:g} points."
    for role, trial in (("suggestion", ours), ("control", theirs)):
        if (fit := median(trial.on_training_lengths)) < FITS_AT_LEAST:
            text += (
                f" The {role} did not fit its training lengths ({percent(fit)}), so its score "
                "shows what this budget can learn, and not how a fitted model generalizes."
            )
    return text
