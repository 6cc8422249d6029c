"""Catalogue tasks whose vocabulary can be resized, as in `reverse@26`."""

import string
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from lengthgen.core.errors import LengthgenError
from lengthgen.core.wording import shorten
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task

SIZE_MARK = "@"


class Size(NamedTuple):
    counts: str
    """What the number is, as in "letters" or "the modulus"."""
    usual: int
    least: int
    most: int

    def __str__(self) -> str:
        return f"{self.counts}, from {self.least} to {self.most:,} (usually {self.usual})"

    def of(self, spec: TaskSpec) -> int:
        name, mark, given = spec.name.partition(SIZE_MARK)
        if not mark:
            return self.usual
        if given not in map(str, range(self.least, self.most + 1)):
            raise LengthgenError(
                f"`{name}` has no size `{shorten(given)}`",
                f"give {self.counts} as a whole number from {self.least} to {self.most}, as in "
                f"`{name}{SIZE_MARK}{self.usual}`",
            )
        return int(given)


class Resizable(dict[str, Callable[[TaskSpec], Task]]):
    """An entry of the catalogue whose makers also take the size."""

    def __init__(self, size: Size, **makers: Callable[[TaskSpec, int], Task]) -> None:
        super().__init__({format: partial(self._make, each) for format, each in makers.items()})
        self.size = size

    def _make(self, maker: Callable[[TaskSpec, int], Task], spec: TaskSpec) -> Task:
        return maker(spec, self.size.of(spec))


def unsized(name: str) -> str:
    return name.partition(SIZE_MARK)[0]


def letters(usual: int, least: int = 2) -> Size:
    return Size("the number of letters", usual, least, 1_000)


def first_letters(count: int) -> Sequence[str]:
    """`a`, `b` and so on, or numbers where those would run out."""
    return tuple(string.ascii_lowercase[:count]) if count <= 26 else numerals(count)


def numerals(count: int) -> Sequence[str]:
    return tuple(map(str, range(count)))
