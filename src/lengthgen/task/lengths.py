"""A task's training and test lengths, and the bins in which a model is scored."""

from itertools import pairwise

from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.options import MAX_MODEL_LENGTH
from lengthgen.task.base import Task

_MAX_BINS = 10


def planned_lengths(task: Task, train: int | None, test: int | None) -> tuple[int, int]:
    train = task.train_length if train is None else train
    require_between("the training length", train, 1, MAX_MODEL_LENGTH - 1)
    test = task.usual_test_length(train) if test is None else test
    require_between("the test length", test, 1, MAX_MODEL_LENGTH)
    if test < train:
        raise LengthgenError(
            f"the test length {test} is below the training length {train}",
            "raise `--test-length`, or lower `--train-length`",
        )
    return train, test


def bins_for(task: Task, train_length: int, test_length: int) -> list[range]:
    return task.adjusted_bins(length_bins(train_length, test_length))


def length_bins(train_length: int, test_length: int) -> list[range]:
    """The training lengths, then equal bins of about that width up to the test length."""
    beyond = test_length - train_length
    count = min(_MAX_BINS - 1, max(round(beyond / train_length), min(beyond, 1)))
    ends = [train_length + beyond * number // count for number in range(1, count + 1)]
    return [range(low + 1, high + 1) for low, high in pairwise([0, train_length, *ends])]
