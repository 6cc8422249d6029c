"""Trains one run, from wherever it last stopped."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from importlib.metadata import version
from pathlib import Path

from torch import Tensor

from lengthgen.core.errors import RunFailedError
from lengthgen.evaluation.runs import evaluate, stress_test, validate, with_reach
from lengthgen.model.base import SequenceModel
from lengthgen.model.blame import blamed
from lengthgen.model.build import seeded
from lengthgen.model.device import pick_device, repeatable
from lengthgen.model.registry import planned_code
from lengthgen.model.store import save_model
from lengthgen.results.progress import StepReport
from lengthgen.results.records import RunResult, share_correct
from lengthgen.results.run_directory import RESULT, forget_failure, locked
from lengthgen.results.settings import RunSettings
from lengthgen.results.training_curve import read_curve
from lengthgen.task.base import Task
from lengthgen.task.lengths import bins_for
from lengthgen.training.backends.choice import BACKENDS, choose_backend
from lengthgen.training.checkpoint import (
    CHECKPOINT_FILE,
    Progress,
    read_progress,
    restore_checkpoint,
    save_checkpoint,
)
from lengthgen.training.curve import STEPS_BETWEEN_REPORTS, CurveRecorder, batch_accuracies
from lengthgen.training.data import TrainingData
from lengthgen.training.distributed import ALONE, Ranks
from lengthgen.training.setup import new_model

_SECONDS_BETWEEN_CHECKPOINTS = 2.0
_MAX_SHARE_SPENT_SAVING = 0.02


def train_run(
    task: Task,
    settings: RunSettings,
    directory: Path,
    on_step: Callable[[StepReport], None],
    ranks: Ranks = ALONE,
) -> RunResult:
    """Train, evaluate and save, in a directory that `prepare` has claimed."""
    device, code = pick_device(), planned_code(settings)
    with (
        ExitStack() as held,
        blamed(code, "training", kind=RunFailedError),
        repeatable(device, settings.threads),
        seeded(settings.seed),
    ):

        def claim() -> RunResult | None:
            held.enter_context(locked(directory))
            forget_failure(directory)
            return RESULT.read(directory) if RESULT.exists_in(directory) else None

        if finished := ranks.on_rank_zero(claim):
            return finished
        model = new_model(task, settings, code).to(device)
        data = TrainingData(task, settings)
        progress = _train(model, task, data, settings, directory, on_step, ranks)
        return ranks.on_rank_zero(
            lambda: _saved(model, _result(model, task, data, settings, progress, ranks), directory)
        )


def _train(
    model: SequenceModel,
    task: Task,
    data: TrainingData,
    settings: RunSettings,
    directory: Path,
    on_step: Callable[[StepReport], None],
    ranks: Ranks,
) -> Progress:
    training = settings.training
    begun_on = ranks.on_rank_zero(lambda: read_progress(directory)).backend
    name = choose_backend(model, settings, ranks.count, begun_on)
    backend = BACKENDS[name].for_run(model, settings, ranks)
    tensors = {**model.state_dict(), **backend.state()}
    resumed = ranks.on_rank_zero(lambda: restore_checkpoint(directory, tensors))
    ranks.broadcast(tensors.values())
    done, losses = resumed.steps, resumed.losses
    summed_loss: Tensor | float = resumed.summed_loss
    earlier = ranks.on_rank_zero(lambda: read_curve(directory) if resumed.steps else ())
    curve = CurveRecorder(settings, [point for point in earlier if point.step <= done])
    started = time.monotonic()
    next_save = started + _SECONDS_BETWEEN_CHECKPOINTS

    def progress() -> Progress:
        seconds = resumed.seconds + time.monotonic() - started
        return Progress(done, seconds, name, losses, float(summed_loss))

    on_step(curve.report(done))
    for drawn in data.steps(done, training.steps):
        groups = data.as_fed(drawn, done)
        accuracies = batch_accuracies(model, task, groups) if curve.is_due(done + 1) else None
        summed_loss = summed_loss + backend.step(groups, done)
        done, losses = done + 1, losses + 1

        now = time.monotonic()
        saves = ranks.is_rank_zero and now >= next_save
        # Reading the loss waits for the device, so not at every step.
        if accuracies or saves or done % STEPS_BETWEEN_REPORTS == 0:
            if not math.isfinite(summed_loss):
                raise RunFailedError(
                    f"the loss became {float(summed_loss)} by step {done}",
                    "lower the learning rate",
                )
            if accuracies:
                curve.add(done, float(summed_loss) / losses, accuracies)
                summed_loss, losses = 0.0, 0
            on_step(curve.report(done))
        check_now = training.check_fit_every and done % training.check_fit_every == 0
        if check_now and ranks.on_rank_zero(lambda: _fits(model, task, settings)):
            break
        if saves:
            curve.save(directory)  # first: a resumed run drops the points past its checkpoint
            save_checkpoint(directory, tensors, progress())
            saving = time.monotonic() - now
            next_save = now + max(_SECONDS_BETWEEN_CHECKPOINTS, saving / _MAX_SHARE_SPENT_SAVING)
    ranks.on_rank_zero(lambda: curve.save(directory))
    return progress()


def _fits(model: SequenceModel, task: Task, settings: RunSettings) -> bool:
    """Whether the model is perfect on the training lengths, on examples apart from the test's."""
    model.eval()
    is_perfect = share_correct(validate(model, task, settings)) == 1
    model.train()
    return is_perfect


def _result(
    model: SequenceModel,
    task: Task,
    data: TrainingData,
    settings: RunSettings,
    progress: Progress,
    ranks: Ranks,
) -> RunResult:
    model.eval()

    trained_on = partial(data.hashes, progress.steps)
    first, *later = bins_for(task, settings.train_length, settings.test_length)
    bins = [evaluate(model, task, first, settings, trained_on=trained_on())]
    bins += [evaluate(model, task, lengths, settings) for lengths in later]
    result = RunResult(
        settings=settings,
        bins=tuple(bins),
        stress_tests=tuple(
            stress_test(model, task, name, settings, trained_on=trained_on())
            for name in task.stress_tests
        ),
        steps_taken=progress.steps,
        parameters=sum(parameter.numel() for parameter in model.parameters()),
        seconds=round(progress.seconds, 2),
        device=model.device.type,
        ranks=ranks.count,
        backend=str(progress.backend),
        versions={name: version(name) for name in ("lengthgen", "torch", "numpy")},
        validation=validate(model, task, settings),
    )
    return with_reach(model, task, result)


def _saved(model: SequenceModel, result: RunResult, directory: Path) -> RunResult:
    save_model(model, directory)
    RESULT.write(directory, result)
    (directory / CHECKPOINT_FILE).unlink(missing_ok=True)
    return result
