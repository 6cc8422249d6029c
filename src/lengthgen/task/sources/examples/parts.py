"""Which examples are for training, and which for tests."""

from dataclasses import dataclass

import numpy as np

from lengthgen.core.options import MAX_MODEL_LENGTH
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.task.distribution import TEST_TO_TRAIN_RATIO
from lengthgen.task.sources.examples.dataset import Dataset
from lengthgen.task.sources.examples.splits import LEAST_TESTS, TRAIN, Split

_HELD_OUT_ONE_IN = 5
_ENOUGH_TO_TRAIN_ON = 1_000


@dataclass(frozen=True)
class Parts:
    """Each is a mask over the examples, of which a run takes those of its lengths."""

    training: Bools
    in_distribution: Bools
    """The tests at training lengths."""
    longer: Bools
    """The tests beyond them."""
    train_length: int
    test_length: int


def parts_of(data: Dataset) -> Parts:
    return _given(data.split, data.lengths) if data.split else _by_length(data)


def _given(split: Split, lengths: Ints) -> Parts:
    training, tests = split.part(TRAIN), split.tests
    usable = (lengths > 0) & (lengths <= MAX_MODEL_LENGTH)
    train_length = min(int(lengths[training & usable].max(initial=1)), MAX_MODEL_LENGTH - 1)
    short = usable & (lengths <= train_length)
    # A split by length has no test at training lengths, and then only the fit can be measured.
    enough = (each for each in (tests, split.held_out) if (each & short).sum() >= LEAST_TESTS)
    first_bin = next(enough, training)
    beyond = lengths[tests & usable & ~short]
    test_length = int(beyond.max()) if len(beyond) >= LEAST_TESTS else train_length
    return Parts(training, np.where(short, first_bin, tests), tests, train_length, test_length)


def _by_length(data: Dataset) -> Parts:
    """Holds out every fifth example, but never the only one of its length."""
    # Examples are shuffled only within one size of prompt, so other lengths take them in strides.
    strides = np.arange(len(data)) % (1 if data.length_of == "prompt" else _HELD_OUT_ONE_IN)
    order = np.lexsort((strides, data.lengths))
    counts = np.unique_counts(data.lengths).counts
    starts = counts.cumsum() - counts
    due = (starts + counts) // _HELD_OUT_ONE_IN - starts // _HELD_OUT_ONE_IN
    held_out = np.empty(len(data), bool)
    held_out[order] = np.arange(len(data)) < (starts + np.minimum(due, counts - 1)).repeat(counts)
    return Parts(~held_out, held_out, np.ones_like(held_out), *_usual_lengths(data.lengths[order]))


def _usual_lengths(sizes: Ints) -> tuple[int, int]:
    """A test length that a few outliers cannot stretch, and about a third of it to train on."""
    sizes = sizes[(sizes > 0) & (sizes <= MAX_MODEL_LENGTH)]
    if not len(sizes):
        return 1, 1
    test = int(sizes[-LEAST_TESTS if len(sizes) > LEAST_TESTS else -1])
    shorter = sizes[sizes < test]
    if not len(shorter):
        return min(test, MAX_MODEL_LENGTH - 1), test
    enough = min(_ENOUGH_TO_TRAIN_ON, len(sizes) // TEST_TO_TRAIN_RATIO)
    count = max(1, enough, int((sizes <= test // TEST_TO_TRAIN_RATIO).sum()))
    return int(shorter[:count][-1]), test
