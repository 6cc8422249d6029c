"""Carries out one run, from wherever it last stopped."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lengthgen.core.errors import RunFailedError
from lengthgen.core.seeds import Stream, integer_seed
from lengthgen.evaluation.decoding import scored_columns
from lengthgen.evaluation.runs import evaluate, stress_test
from lengthgen.model.config import ModelConfig
from lengthgen.model.device import pick_device, repeatable
from lengthgen.model.packing import Group, pack
from lengthgen.model.penalty import positional_penalty, require_room_for_penalty
from lengthgen.model.store import save_model
from lengthgen.model.transformer import Transformer
from lengthgen.results.records import RunResult
from lengthgen.results.run_directory import RESULT, forget_failure, locked
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED
from lengthgen.task.lengths import bins_for
from lengthgen.task.windows import context_size
from lengthgen.training.checkpoint import (
    CHECKPOINT_FILE,
    Progress,
    restore_checkpoint,
    save_checkpoint,
)
from lengthgen.training.data import ShiftedBatch, TrainingData
from lengthgen.training.distributed import ALONE, Ranks
from lengthgen.training.optimizer import Optimizer

_SECONDS_BETWEEN_CHECKPOINTS = 2.0
_MAX_SHARE_SPENT_SAVING = 0.02
_STEPS_BETWEEN_REPORTS = 20


def carry_out(
    task: Task,
    settings: RunSettings,
    directory: Path,
    on_step: Callable[[int], None],
    ranks: Ranks = ALONE,
) -> RunResult:
    """Train, evaluate and save, in a directory that `prepare` has claimed."""
    device = pick_device()
    with ExitStack() as held, repeatable(device, settings.threads):

        def claim() -> RunResult | None:
            held.enter_context(locked(directory))
            forget_failure(directory)
            return RESULT.read(directory) if RESULT.exists_in(directory) else None

        if finished := ranks.by_leader(claim):
            return finished
        model = new_model(task, settings).to(device)
        data = TrainingData(task, settings)
        progress = _train(model, task, data, settings, directory, on_step, ranks)
        return ranks.by_leader(
            lambda: _saved(model, _result(model, task, data, settings, progress, ranks), directory)
        )


def _result(
    model: Transformer,
    task: Task,
    data: TrainingData,
    settings: RunSettings,
    progress: Progress,
    ranks: Ranks,
) -> RunResult:
    model.eval()
    bins = []
    for lengths in bins_for(task, settings.train_length, settings.test_length):
        # Drawing the training data again costs less than storing it in every checkpoint.
        steps = data.steps(0, progress.steps if lengths.start <= settings.train_length else 0)
        seen = (group.batch for step in steps for group in step)
        bins.append(evaluate(model, task, lengths, settings, trained_on=seen))
    return RunResult(
        settings=settings,
        bins=tuple(bins),
        stress_tests=tuple(stress_test(model, task, name, settings) for name in task.stress_tests),
        steps_taken=progress.steps,
        parameters=sum(parameter.numel() for parameter in model.parameters()),
        seconds=round(progress.seconds, 2),
        device=model.device.type,
        ranks=ranks.count,
        versions={name: version(name) for name in ("lengthgen", "torch", "numpy")},
    )


def _saved(model: Transformer, result: RunResult, directory: Path) -> RunResult:
    save_model(model, directory)
    RESULT.write(directory, result)
    (directory / CHECKPOINT_FILE).unlink(missing_ok=True)
    return result


def new_model(task: Task, settings: RunSettings) -> Transformer:
    config = ModelConfig(
        shape=settings.model,
        pe=settings.pe,
        context=context_size(task, settings, settings.test_length),
        vocabulary=task.vocabulary.tokens,
    )
    model = Transformer(config)
    model.initialize(integer_seed(Stream.WEIGHTS, settings.seed))
    return model


def batch_loss(model: Transformer, groups: Sequence[ShiftedBatch]) -> Tensor:
    """Mean cross-entropy over all the scored tokens of a step."""
    inputs, targets = [], []
    for batch, offsets in groups:
        columns = scored_columns(batch)
        inputs.append(Group(batch.tokens, columns, offsets))
        targets.append(batch.targets[:, columns])
    flat_targets = torch.from_numpy(np.concatenate(targets, axis=None)).to(model.device)
    logits = model(pack(inputs, model.device))
    return functional.cross_entropy(logits, flat_targets, ignore_index=UNSCORED)


def _own_loss(model: Transformer, groups: Sequence[ShiftedBatch], ranks: Ranks) -> Tensor:
    """This rank's part of the batch's loss."""
    if ranks.count == 1:
        return batch_loss(model, groups)
    own = ranks.share_of(groups)
    mine, everyones = (
        sum(int((batch.targets != UNSCORED).sum()) for batch, _ in each) for each in (own, groups)
    )
    return batch_loss(model, own) * (mine / everyones) if mine else model.readout.new_zeros(())


def _train(
    model: Transformer,
    task: Task,
    data: TrainingData,
    settings: RunSettings,
    directory: Path,
    on_step: Callable[[int], None],
    ranks: Ranks,
) -> Progress:
    training = settings.training
    if training.positional_penalty and ranks.leads:
        require_room_for_penalty(model)
    optimizer = Optimizer(model, training)
    tensors = {**model.state_dict(), **optimizer.state()}
    done, earlier_seconds = ranks.by_leader(lambda: restore_checkpoint(directory, tensors))
    ranks.copy_leaders(tensors.values())
    parameters = list(model.parameters())
    started = time.monotonic()
    next_save = started + _SECONDS_BETWEEN_CHECKPOINTS
    on_step(done)

    for groups in data.steps(done, training.steps):
        if settings.model.dropout or settings.pe == "randomized":
            torch.manual_seed(integer_seed(Stream.DROPOUT, settings.seed, done) + ranks.own)
        loss = _own_loss(model, data.as_fed(groups, done), ranks)
        if training.positional_penalty and ranks.leads:
            loss = loss + training.positional_penalty * positional_penalty(model)
        if loss.requires_grad:
            loss.backward()  # type: ignore[no-untyped-call]
        loss = ranks.add_up(loss, parameters)
        optimizer.step(done)
        done += 1

        now = time.monotonic()
        saves = ranks.leads and now >= next_save
        # Reading the loss waits for the device, so not at every step.
        if done % _STEPS_BETWEEN_REPORTS == 0 or done == training.steps or saves:
            if not torch.isfinite(loss):
                raise RunFailedError(
                    f"the loss became {loss.item()} by step {done}", "lower the learning rate"
                )
            on_step(done)
        check_now = training.check_fit_every and done % training.check_fit_every == 0
        if check_now and ranks.by_leader(lambda: _fits(model, task, settings)):
            break
        if saves:
            save_checkpoint(directory, tensors, Progress(done, earlier_seconds + now - started))
            saving = time.monotonic() - now
            next_save = now + max(_SECONDS_BETWEEN_CHECKPOINTS, saving / _MAX_SHARE_SPENT_SAVING)
    return Progress(done, earlier_seconds + time.monotonic() - started)


def _fits(model: Transformer, task: Task, settings: RunSettings) -> bool:
    """Whether the model is perfect on the training lengths, on examples apart from the test's."""
    lengths = range(1, settings.train_length + 1)
    model.eval()
    result = evaluate(model, task, lengths, settings, stream=Stream.VALIDATION)
    model.train()
    return result.exact_match == 1
