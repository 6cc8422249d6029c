"""A model's reach: the longest length up to which it holds."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise, takewhile

from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import MAX_MODEL_LENGTH
from lengthgen.core.seeds import Stream, generator
from lengthgen.evaluation.predictor import Predictor
from lengthgen.evaluation.score import count_correct
from lengthgen.results.records import FURTHEST, HOLDS_AT_LEAST, Bin, Probe, Reach
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task

_MULTIPLES = (2, 3, 4, 5, 7, 9, FURTHEST)
"""Of the training length: where probes end, as far as they lie beyond the test length."""
_FEWEST_EXAMPLES, _MOST_EXAMPLES = 40, 300
_LENGTHS_PER_PROBE = 6
"""The last of its range, since each length costs a draw."""
_TOKENS_PER_PROBE = 100_000


def reach_of(predictor: Predictor, task: Task, settings: RunSettings, bins: Sequence[Bin]) -> Reach:
    """`bins` are the run's own. Longer lengths are probed on `task`, until one probe fails."""
    held = list(takewhile(lambda each: each.exact_match >= HOLDS_AT_LEAST, bins))
    length = held[-1].length_max if held else 0
    if len(held) < len(bins):
        return Reach(length=length)
    ends = (min(MAX_MODEL_LENGTH, times * settings.train_length) for times in _MULTIPLES)
    probes: list[Probe] = []
    for low, high in pairwise(sorted({length, *(end for end in ends if end > length)})):
        try:
            probe = _probe(predictor, task, settings, range(low + 1, high + 1))
        except LengthgenError as error:  # the model's positions or the task's examples run out
            return Reach(length=length, probes=tuple(probes), limit=error.message)
        if probe:
            probes.append(probe)
            if probe.correct < HOLDS_AT_LEAST * probe.examples:
                return Reach(length=length, probes=tuple(probes))
            length = high
    return Reach(length=length, probes=tuple(probes), limit="no longer inputs were probed")


def _probe(predictor: Predictor, task: Task, settings: RunSettings, lengths: range) -> Probe | None:
    """None if the task skips these lengths."""
    if task.total_examples is not None:
        raise LengthgenError("the data set has no longer tests")
    predictor.require_length(lengths[-1])
    if task.longest is None and not task.mixture(lengths):
        return None
    task.require_testable(lengths)
    with suppress(LengthgenError):  # a sparse language may have no members among so few lengths
        task.require_testable(lengths[-_LENGTHS_PER_PROBE:])
        lengths = lengths[-_LENGTHS_PER_PROBE:]
    affordable = max(_FEWEST_EXAMPLES, _TOKENS_PER_PROBE // task.input_size(lengths[-1]))
    examples = min(affordable, _MOST_EXAMPLES, settings.examples)
    rng = generator(Stream.REACH, settings.seed, lengths.start, lengths.stop)
    counts = count_correct(predictor, task, task.draw_mixture(lengths, examples, rng))
    return Probe(
        length_min=lengths.start,
        length_max=lengths[-1],
        examples=sum(each.examples for each in counts),
        correct=sum(each.correct for each in counts),
    )
