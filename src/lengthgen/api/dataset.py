"""A task's examples, for a user's own training loop."""

import re
from functools import partial
from typing import Unpack

from lengthgen.api.arguments import command
from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.options import MAX_MODEL_LENGTH, TaskOptions
from lengthgen.core.seeds import MAX_SEED
from lengthgen.core.wording import shorten
from lengthgen.task.resolve import TaskLike, resolve
from lengthgen.training.dataset import TaskDataset

_MAX_BATCH_SIZE = 65_536


@command
def dataset(
    task: TaskLike | None = None,
    *,
    regex: str | None = None,
    lengths: str | int | range | tuple[int, int] | None = None,
    batch_size: int | None = 32,
    seed: int = 0,
    **options: Unpack[TaskOptions],
) -> TaskDataset:
    """An endless torch dataset of batches with `input_ids`, `attention_mask` and `labels`.

    They are as a Hugging Face causal model takes them: labels are unshifted, and -100 where they
    are not scored. `lengths` is `(1, 50)`, `"1-50"`, a `range` or one length; by default the
    task's training lengths. With `batch_size=None` the items are single examples.
    """
    if batch_size is not None:
        require_between("the batch size", batch_size, 1, _MAX_BATCH_SIZE)
    require_between("the seed", seed, 0, MAX_SEED)
    among = None if lengths is None else _range(lengths)
    return TaskDataset(partial(resolve, task, regex=regex, **options), among, batch_size, seed)


def _range(lengths: object) -> range:
    match lengths:
        case range(step=1):
            low, high = lengths.start, lengths.stop - 1
        case int():
            low = high = lengths
        case str() if found := re.fullmatch(r" *(\d{1,9}) *(?:- *(\d{1,9}) *)?", lengths):
            low, high = int(found[1]), int(found[2] or found[1])
        case [low, high] | [[low, high]]:
            pass
        case _:
            raise LengthgenError(
                f"`{shorten(repr(lengths))}` is not a range of lengths",
                "give the shortest and the longest, as in `lengths=(1, 50)`",
            )
    require_between("the shortest length", low, 0, MAX_MODEL_LENGTH)
    require_between("the longest length", high, low, MAX_MODEL_LENGTH)
    return range(low, high + 1)
