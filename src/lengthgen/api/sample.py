"""Drawing examples of a task."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Unpack

import numpy as np

from lengthgen.api.arguments import command
from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.options import (
    MAX_LENGTH,
    TaskOptions,
)
from lengthgen.core.seeds import MAX_SEED, Stream, generator
from lengthgen.results.records import Example
from lengthgen.results.rows import Rows
from lengthgen.task.base import Task
from lengthgen.task.layout import Examples
from lengthgen.task.resolve import TaskLike, resolve
from lengthgen.task.sources.examples.writing import files_to_write, write_examples

MAX_SAMPLED_TOKENS = 20_000_000
_MAX_COUNT = 1_000_000


@command
def sample(
    task: TaskLike | None = None,
    *,
    regex: str | None = None,
    length: int = 12,
    min_length: int | None = None,
    count: int = 5,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    **options: Unpack[TaskOptions],
) -> list[Example]:
    """Draw `count` examples of one length, or of any length from `min_length` up to that.

    `out` names a `.jsonl`, `.csv`, `.tsv` or `.src` file to write them to. A file of examples as
    the task gives each of its own once at most.

    >>> import lengthgen
    >>> lengthgen.sample("anbncn:next", length=3, count=1)
    [Example(prompt=('a', 'b', 'c'), answer=('{a,b}', '{c}', '{<eos>}'))]
    """
    require_between("the length", length, 0, MAX_LENGTH)
    shortest = length if min_length is None else min_length
    require_between("the shortest length", shortest, 0, length)
    require_between("the count", count, 1, _MAX_COUNT)
    require_between("the seed", seed, 0, MAX_SEED)
    if (shortest + length) * count // 2 > MAX_SAMPLED_TOKENS:
        raise LengthgenError(
            f"length times count passes the limit of {MAX_SAMPLED_TOKENS:,} tokens",
            "draw fewer examples at a time, each time with another seed",
        )
    if out is not None:
        files_to_write(Path(out))
    chosen = resolve(task, regex=regex, **options)
    lengths, rng = range(shortest, length + 1), generator(Stream.SAMPLE, seed, length)
    chosen.require_lengths(lengths)
    examples = [
        chosen.decode(prompt, answer)
        for drawn in _pieces(chosen, lengths, count, rng)
        for prompt, answer in zip(*drawn, strict=True)
    ]
    if out is not None:
        write_examples(examples, Path(out), overwrite=overwrite)
    return Rows(examples)


def _pieces(task: Task, lengths: range, count: int, rng: np.random.Generator) -> Iterator[Examples]:
    if task.total_examples is not None:
        yield from (drawn for _, drawn in task.any_examples(lengths, count, rng))
    elif len(lengths) == 1:
        yield task.draw(lengths.start, count, rng, lengths)
    else:
        mixture = task.mixture(lengths)
        counts = rng.multinomial(count, list(mixture.values())).tolist()
        for length, own in zip(mixture, counts, strict=True):
            if own:
                yield task.draw(length, own, rng, lengths)
