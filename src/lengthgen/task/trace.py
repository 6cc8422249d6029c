"""The layout of a Turing Program, of whose trace a model sees only a part at once.

By default that is the last whole line and the one being written. With `training.window` it is a
fixed number of tokens, as in Hou et al. (2025).
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import BOS, EOS, SEP, Ints, Vocabulary
from lengthgen.task.layout import UNSCORED, Batch, Continuation, padded

_MARGIN = 8
"""Tokens that a window holds beyond one line: the newlines, and an n-gram to find its place by."""
_STRIDES_PER_WINDOW = 8


class Cut(NamedTuple):
    """The columns `start:stop` of a row, of which those from `scored` on are scored."""

    row: int
    start: int
    scored: int
    stop: int


@dataclass(frozen=True, kw_only=True)
class Trace(Continuation):
    """`<bos> line <sep> line | line | ... <eos>`: each line is copied from the one before."""

    vocabulary: Vocabulary
    newline: int
    longest_line: Callable[[int], int]
    """From a length to the most tokens in one line."""

    def lines(self, written: Ints) -> list[Ints]:
        first, *others = np.split(written, np.flatnonzero(written == self.newline))
        return [first, *(line[1:] for line in others)]

    def final_answer(self, written: Ints) -> Ints:
        return self.lines(written)[-1]

    def context_size(self, length: int, window: int) -> int:
        return window or 2 * (self.longest_line(length) + 1)

    def line_cuts(self, batch: Batch) -> list[list[Cut]]:
        """For each row, each line of its answer together with the line before."""
        markers = [self.vocabulary[BOS], self.vocabulary[SEP], self.newline]
        is_marker = np.isin(batch.tokens, markers)
        cuts = []
        for row, size in enumerate(batch.sizes().tolist()):
            ends = [*np.flatnonzero(is_marker[row, :size]).tolist(), size]
            cuts.append([Cut(row, *each) for each in zip(ends, ends[1:], ends[2:], strict=False)])
        return cuts

    def cut_out(self, batches: Sequence[Batch], cuts: Sequence[Cut]) -> Batch:
        """A row for each cut, from the batch at the same place."""
        tokens, targets = [], []
        for batch, (row, start, scored, stop) in zip(batches, cuts, strict=True):
            tokens.append(batch.tokens[row, start:stop])
            targets.append(
                np.append(np.full(scored - start, UNSCORED), batch.targets[row, scored:stop])
            )
        rows = padded(tokens)
        return Batch(np.where(rows == UNSCORED, self.vocabulary[EOS], rows), padded(targets))

    def training_windows(
        self, batches: Sequence[Batch], window: int, groups: int, rng: np.random.Generator
    ) -> Iterator[Batch]:
        """One window from anywhere in each trace, in groups of similar size."""
        chosen = [
            (batch, _any_tokens(lines, window, rng) if window else lines[rng.integers(len(lines))])
            for batch in batches
            for lines in self.line_cuts(batch)
        ]
        chosen.sort(key=lambda each: each[1].stop - each[1].start)
        for group in np.array_split(range(len(chosen)), min(groups, len(chosen))):
            members = [chosen[number] for number in group]
            yield self.cut_out([batch for batch, _ in members], [cut for _, cut in members])


def stride_of(window: int) -> int:
    """A full window moves on by many tokens, since the model has to read it again each time."""
    return max(1, window // _STRIDES_PER_WINDOW)


def least_window(line: int) -> int:
    """The shortest window that holds a line of so many tokens, wherever its stride leaves it."""
    least = line + _MARGIN
    while least - stride_of(least) + 1 < line + _MARGIN:
        least += 1
    return least


def require_room_for(line: int, window: int, whose: str) -> None:
    if 0 < window < (least := least_window(line)):
        raise LengthgenError(
            f"a window of {window} tokens is too short: {whose} has a line of {line} tokens, and "
            "each line is copied from the one before",
            f"use shorter inputs, or train with a `--training.window` of at least {least}",
        )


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
