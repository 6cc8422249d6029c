"""The part of a Turing Program's trace that a model sees at once.

By default that is the last whole line and the one being written. With `training.window` it is a
fixed number of tokens, as in Hou et al. (2025).
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import BOS, EOS, SEP
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Batch, padded

_MARGIN = 8
"""Tokens that a window holds beyond one line: the newlines, and an n-gram to find its place by."""
_STRIDES_PER_WINDOW = 8


class Cut(NamedTuple):
    """The columns `start:stop` of a row, of which those from `scored` on are scored."""

    row: int
    start: int
    scored: int
    stop: int


def context_size(task: Task, settings: RunSettings, length: int) -> int:
    """The most tokens that a model sees at once, on examples of up to this length."""
    if task.newline is None:
        return task.input_size(length)
    return settings.training.window or 2 * (task.longest_line(length) + 1)


def stride_of(window: int) -> int:
    """A full window moves on by many tokens, since the model has to read it again each time."""
    return max(1, window // _STRIDES_PER_WINDOW)


def require_room(task: Task, window: int, length: int) -> None:
    if not window:
        return
    if task.newline is None:
        raise LengthgenError(
            f"`{task.name}` is not a Turing Program, so a window would hide what its answer needs",
            "leave out `--training.window`",
        )
    require_room_for(task.longest_line(length), window, f"at length {length}, `{task.name}`")


def require_room_for(line: int, window: int, whose: str) -> None:
    least = line + _MARGIN
    while least - stride_of(least) + 1 < line + _MARGIN:
        least += 1
    if 0 < window < least:
        raise LengthgenError(
            f"a window of {window} tokens is too short: {whose} has a line of {line} tokens, and "
            "each line is copied from the one before",
            f"use shorter inputs, or train with a `--training.window` of at least {least}",
        )


def line_cuts(batch: Batch, task: Task) -> list[list[Cut]]:
    """For each row, each line of its answer together with the line before."""
    markers = [task.vocabulary[BOS], task.vocabulary[SEP], task.newline or UNSCORED]
    is_marker = np.isin(batch.tokens, markers)
    cuts = []
    for row, size in enumerate(batch.sizes().tolist()):
        ends = [*np.flatnonzero(is_marker[row, :size]).tolist(), size]
        cuts.append([Cut(row, *each) for each in zip(ends, ends[1:], ends[2:], strict=False)])
    return cuts


def cut_out(batches: Sequence[Batch], cuts: Sequence[Cut], task: Task) -> Batch:
    """A row for each cut, from the batch at the same place."""
    tokens, targets = [], []
    for batch, (row, start, scored, stop) in zip(batches, cuts, strict=True):
        tokens.append(batch.tokens[row, start:stop])
        targets.append(
            np.append(np.full(scored - start, UNSCORED), batch.targets[row, scored:stop])
        )
    rows = padded(tokens)
    return Batch(np.where(rows == UNSCORED, task.vocabulary[EOS], rows), padded(targets))


def training_windows(
    batches: Sequence[Batch], task: Task, window: int, groups: int, rng: np.random.Generator
) -> Iterator[Batch]:
    """One window from anywhere in each trace, in groups of similar size."""
    chosen = [
        (batch, _any_tokens(lines, window, rng) if window else lines[rng.integers(len(lines))])
        for batch in batches
        for lines in line_cuts(batch, task)
    ]
    chosen.sort(key=lambda each: each[1].stop - each[1].start)
    for group in np.array_split(range(len(chosen)), min(groups, len(chosen))):
        members = [chosen[number] for number in group]
        yield cut_out([batch for batch, _ in members], [cut for _, cut in members], task)


def _any_tokens(lines: Sequence[Cut], window: int, rng: np.random.Generator) -> Cut:
    """Tokens are scored only if the window reaches back to their place in the line before."""
    first, size = lines[0], lines[-1].stop
    reach = _MARGIN - 1 + max(first.scored, *(line.stop - line.scored for line in lines))
    reach = min(reach, window)
    # Windows may overhang both ends, so that the first and last lines get their share.
    start = int(rng.integers(first.scored + 1 - window, max(1, size - reach + 1)))
    stop = min(size, start + window)
    if start <= 0:
        return Cut(first.row, 0, first.scored, stop)
    return Cut(first.row, start, max(first.scored, start + reach - 1), stop)
