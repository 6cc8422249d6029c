"""Scoring a model as its training run prescribes."""

from collections.abc import Iterable

from lengthgen.core.seeds import Stream, generator
from lengthgen.evaluation.predictor import Questions
from lengthgen.evaluation.score import TestSet, score
from lengthgen.evaluation.trained import NeuralPredictor
from lengthgen.model.base import SequenceModel
from lengthgen.results.records import Bin, StressTest
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task
from lengthgen.task.layout import Batch
from lengthgen.task.lengths import bins_for


def evaluate(
    model: SequenceModel,
    task: Task,
    lengths: range,
    settings: RunSettings,
    *,
    trained_on: Iterable[Batch] = (),
) -> Bin:
    measured = _scored(model, task, lengths, settings, trained_on)
    assert measured, "a run is planned only if each of its bins has examples"
    return measured


def stress_test(
    model: SequenceModel,
    task: Task,
    inputs: str,
    settings: RunSettings,
    *,
    trained_on: Iterable[Batch] = (),
) -> StressTest:
    """In those bins of the run in which these inputs have examples."""
    other = task.with_inputs(inputs)
    first, *later = bins_for(task, settings.train_length, settings.test_length)
    bins = [_scored(model, other, first, settings, trained_on)]
    bins += [_scored(model, other, lengths, settings) for lengths in later]
    baseline, exact_match = task.baseline(settings.train_length), None
    if baseline:
        rng = generator(Stream.TEST, settings.seed)
        drawn = other.draw(settings.train_length, settings.examples, rng, first)
        exact_match = float((baseline.answers(drawn.prompts) == drawn.answers).all(axis=1).mean())
    return StressTest(
        inputs=inputs,
        description=task.inputs[inputs],
        bins=tuple(filter(None, bins)),
        baseline=baseline.name if baseline else None,
        baseline_exact_match=exact_match,
    )


def fits(model: SequenceModel, task: Task, settings: RunSettings) -> bool:
    """Whether the model is perfect on the training lengths. This decides when training stops, so
    it draws from the training distribution and never from a file's test rows."""
    among = range(1, settings.train_length + 1)
    rng = generator(Stream.VALIDATION, settings.seed, among.start, among.stop)
    predictor = NeuralPredictor(model, task, settings)
    pieces = task.draw_mixture(among, settings.examples, rng)
    return not any(predictor.mark(Questions(task, *piece)).wrong.any() for piece in pieces)


def _scored(
    model: SequenceModel,
    task: Task,
    lengths: range,
    settings: RunSettings,
    trained_on: Iterable[Batch] = (),
) -> Bin | None:
    tests = TestSet(task, settings.seed, settings.examples, settings.train_length)
    return score(NeuralPredictor(model, task, settings), tests, lengths, trained_on=trained_on)
