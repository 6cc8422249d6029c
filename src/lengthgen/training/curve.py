"""Measuring a run's loss and accuracy as it trains."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lengthgen.evaluation.decoding import likeliest
from lengthgen.evaluation.predictor import scored_columns
from lengthgen.model.base import SequenceModel
from lengthgen.results.progress import StepReport
from lengthgen.results.settings import RunSettings
from lengthgen.results.training_curve import CURVE, CurvePoint, TrainingCurve
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED
from lengthgen.training.data import ShiftedBatch

STEPS_BETWEEN_REPORTS = 20
_MAX_POINTS = 100


class CurveRecorder:
    """A point costs one forward pass over a step's batch, and comes at most every 20 steps."""

    def __init__(self, settings: RunSettings, points: Sequence[CurvePoint]) -> None:
        self._settings, self._points = settings, list(points)
        reports = -(-settings.training.steps // STEPS_BETWEEN_REPORTS)
        self._interval = STEPS_BETWEEN_REPORTS * -(-reports // _MAX_POINTS)

    def is_due(self, step: int) -> bool:
        training = self._settings.training
        may_stop = training.check_fit_every and step % training.check_fit_every == 0
        return step % self._interval == 0 or step == training.steps or bool(may_stop)

    def add(self, step: int, loss: float, accuracies: tuple[float, float]) -> None:
        exact, by_token = accuracies
        point = CurvePoint(step=step, loss=loss, accuracy=exact, token_accuracy=by_token)
        self._points.append(point)

    def report(self, step: int) -> StepReport:
        if not self._points:
            return StepReport(step)
        return StepReport(step, self._points[-1].loss, self._points[-1].accuracy)

    def save(self, directory: Path) -> None:
        run = self._settings.fingerprint()
        CURVE.write(directory, TrainingCurve(run=run, points=tuple(self._points)))


def batch_accuracies(
    model: SequenceModel, task: Task, groups: Sequence[ShiftedBatch]
) -> tuple[float, float]:
    """Exact match and token accuracy, with teacher forcing."""
    rows, tokens = [], []
    model.eval()
    for batch, _ in groups:
        columns = scored_columns(batch)
        chosen, targets = likeliest(model, batch.tokens, columns), batch.targets[:, columns]
        scored, right = targets != UNSCORED, task.is_right(chosen, targets)
        rows.append((right | ~scored).all(axis=1)[scored.any(axis=1)])
        tokens.append(right[scored])
    model.train()
    return float(np.concatenate(rows).mean()), float(np.concatenate(tokens).mean())
