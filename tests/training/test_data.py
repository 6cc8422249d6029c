"""The stream of training batches, against drawing each group on its own."""

from collections import Counter

import numpy as np
import pytest

from lengthgen.core.seeds import Stream, generator
from lengthgen.task.resolve import resolve
from lengthgen.training.data import TrainingData
from lengthgen.training.settings import plan_run


def group_by_group(data, task, settings):
    rng = generator(Stream.TRAINING, settings.seed, 0)
    plans = [
        Counter(np.repeat(lengths, data._group_sizes).tolist())
        for lengths in data._draw_lengths(np.arange(settings.training.steps), rng)
    ]
    steps, among = [[] for _ in plans], range(1, settings.train_length + 1)
    for length in sorted(set().union(*plans)):
        batch, start = task.batch(length, sum(plan[length] for plan in plans), rng, among), 0
        for groups, plan in zip(steps, plans, strict=True):
            if length in plan:
                groups.append(data._shifted(batch.rows(start, start + plan[length]), rng))
                start += plan[length]
    return steps


@pytest.mark.parametrize("name", ["binary_majority", "copy_unique", "addition"])
@pytest.mark.parametrize(("batch_size", "lengths_per_batch"), [(7, 3), (4, 9), (5, 1)])
def test_a_chunk_holds_the_groups_that_drawing_one_at_a_time_gives(
    name, batch_size, lengths_per_batch
):
    task = resolve(name)
    training = {"batch_size": batch_size, "lengths_per_batch": lengths_per_batch, "inputs": "usual"}
    options = {"train_length": 9, "test_length": 10, "steps": 30, "training": training}
    settings = plan_run(task, "learned", 3, options)
    data = TrainingData(task, settings)
    for found, right in zip(data.steps(0, 30), group_by_group(data, task, settings), strict=True):
        for (batch, offsets), (right_batch, right_offsets) in zip(found, right, strict=True):
            assert all(map(np.array_equal, (*batch, offsets), (*right_batch, right_offsets)))
