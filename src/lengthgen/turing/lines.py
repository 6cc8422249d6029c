"""A trace as a list of lines, each of which follows from the one before."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias, TypeVar

from lengthgen.core.errors import LengthgenError
from lengthgen.core.wording import elided

Line: TypeAlias = tuple[str, ...]
T = TypeVar("T")

NEWLINE = "|"
MAX_TRACE_TOKENS = 2_000_000


def successive(first: T, step: Callable[[T], T | None]) -> Iterator[T]:
    line: T | None = first
    while line is not None:
        yield line
        line = step(line)


def halting(lines: Iterable[tuple[T, ...]], who: str) -> list[tuple[T, ...]]:
    """All the lines of a run, which must come to an end."""
    steps: dict[tuple[T, ...], int] = {}
    tokens = 0
    for step, line in enumerate(lines):
        if line in steps:
            raise LengthgenError(
                f"{who} never halts on `{shown(next(iter(steps)))}`: step {step} leads back to "
                f"the line of step {steps[line]}, `{shown(line)}`",
                "break that loop, or keep such inputs out of the task",
            )
        steps[line] = step
        tokens += len(line) + 1
        if tokens > MAX_TRACE_TOKENS:
            raise LengthgenError(
                f"{who} has not halted on `{shown(next(iter(steps)))}` after {step:,} steps, and "
                f"its trace passes the limit of {MAX_TRACE_TOKENS:,} tokens",
                "if it does halt, use shorter inputs",
            )
    return list(steps)


def shown(line: Iterable[object]) -> str:
    return elided(" ".join(map(str, line)), 80)
