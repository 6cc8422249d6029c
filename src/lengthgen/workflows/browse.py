"""Looking at tasks: which there are, and what their examples are like."""

from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.options import MAX_LENGTH, ReadAt
from lengthgen.core.records import Example, TaskInfo
from lengthgen.core.seeds import MAX_SEED, Stream, generator
from lengthgen.core.vocabulary import Word
from lengthgen.task import catalogue
from lengthgen.task.resolve import TaskLike, resolve

MAX_SAMPLED_TOKENS = 20_000_000
_MAX_COUNT = 1_000_000


def tasks() -> list[TaskInfo]:
    """The catalogue."""
    return [
        TaskInfo(
            name=task.name,
            formats=catalogue.formats_of(task.name),
            inputs=tuple(task.inputs),
            description=task.summary,
        )
        for task in map(resolve, catalogue.NAMES)
    ]


def sample(
    task: TaskLike | None = None,
    *,
    regex: str | None = None,
    alphabet: Word | None = None,
    format: str | None = None,
    read_at: ReadAt | None = None,
    inputs: str | None = None,
    length: int = 12,
    count: int = 5,
    seed: int = 0,
) -> list[Example]:
    """Draw `count` examples of one length.

    >>> import lengthgen
    >>> lengthgen.sample("anbncn:next", length=3, count=1)
    [Example(prompt=('a', 'b', 'c'), answer=('{a,b}', '{c}', '{<eos>}'))]
    """
    require_between("the length", length, 0, MAX_LENGTH)
    require_between("the count", count, 1, _MAX_COUNT)
    require_between("the seed", seed, 0, MAX_SEED)
    if length * count > MAX_SAMPLED_TOKENS:
        raise LengthgenError(
            f"length times count passes the limit of {MAX_SAMPLED_TOKENS:,} tokens",
            "draw fewer examples at a time, each time with another seed",
        )
    chosen = resolve(
        task, regex=regex, alphabet=alphabet, format=format, read_at=read_at, inputs=inputs
    )
    only_this = range(length, length + 1)
    chosen.require_lengths(only_this)
    drawn = chosen.draw(length, count, generator(Stream.SAMPLE, seed, length), only_this)
    return [chosen.decode(prompt, answer) for prompt, answer in zip(*drawn, strict=True)]
