"""Scoring a model as its training run prescribes."""

from collections.abc import Iterable

from lengthgen.core.options import HARD
from lengthgen.core.seeds import Stream, generator
from lengthgen.evaluation.reach import reach_of
from lengthgen.evaluation.score import TestSet, count_correct, score
from lengthgen.evaluation.trained import NeuralPredictor
from lengthgen.model.base import SequenceModel
from lengthgen.results.records import Bin, LengthCount, RunResult, StressTest, share_correct
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task
from lengthgen.task.hashes import Hashes
from lengthgen.task.lengths import bins_for


def evaluate(
    model: SequenceModel,
    task: Task,
    lengths: range,
    settings: RunSettings,
    *,
    trained_on: Iterable[Hashes] = (),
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
    trained_on: Iterable[Hashes] = (),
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


def validate(model: SequenceModel, task: Task, settings: RunSettings) -> tuple[LengthCount, ...]:
    """Stopping and the choice among models go by this, so it draws what training draws, and never
    a file's test rows. Hard inputs stand beside plain ones, and the lower score counts."""
    among, inputs = range(1, settings.train_length + 1), settings.training.inputs

    def counts(drawing: Task) -> tuple[LengthCount, ...]:
        rng = generator(Stream.VALIDATION, settings.seed, among.start, among.stop)
        pieces = drawing.draw_mixture(among, settings.examples, rng)
        return count_correct(NeuralPredictor(model, drawing, settings), drawing, pieces)

    tasks = [task.with_inputs(inputs), *([task] if inputs == HARD else [])]
    return min(map(counts, tasks), key=share_correct)


def with_reach(model: SequenceModel, task: Task, result: RunResult) -> RunResult:
    probed, settings = task.with_inputs(HARD if result.hard_bins else None), result.settings
    reach = reach_of(NeuralPredictor(model, probed, settings), probed, settings, result.harder_bins)
    return result.model_copy(update={"reach": reach})


def _scored(
    model: SequenceModel,
    task: Task,
    lengths: range,
    settings: RunSettings,
    trained_on: Iterable[Hashes] = (),
) -> Bin | None:
    tests = TestSet(task, settings.seed, settings.examples, settings.train_length)
    return score(NeuralPredictor(model, task, settings), tests, lengths, trained_on=trained_on)
