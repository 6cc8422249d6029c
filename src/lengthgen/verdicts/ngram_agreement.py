"""How often a task's examples repeat an n-gram, and whether its program is right on the others."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Ints
from lengthgen.raspl.graph import Graph
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Examples, padded
from lengthgen.turing.lines import NEWLINE
from lengthgen.turing.repeats import Repeat, first_repeat
from lengthgen.verdicts.raspl_agreement import wrong_rows

_MOST_EXAMPLES, _FEWEST_EXAMPLES = 200, 20
_SURVEYED_TOKENS = 200_000
_CHECKED_TOKENS = 10_000
_SHORT_LENGTHS = 3
_EDITED_EXAMPLES, _EDITS_PER_EXAMPLE = 4, 8


class Survey(NamedTuple):
    """Random examples of one length: those that repeat no n-gram, and where the others do."""

    length: int
    n: int
    clean: list[tuple[Ints, Ints]]
    repeats: list[tuple[list[str], Repeat]]

    @property
    def examples(self) -> int:
        return len(self.clean) + len(self.repeats)


def survey(task: Task, length: int, n: int, tokens: int = _SURVEYED_TOKENS) -> Survey:
    count = int(np.clip(tokens // task.input_size(length), _FEWEST_EXAMPLES, _MOST_EXAMPLES))
    found = Survey(length, n, [], [])
    drawn = task.draw(length, count, generator(Stream.CHECK, length), range(length, length + 1))
    for prompt, answer in zip(*drawn, strict=True):
        lines = _lines(task, prompt, answer)
        if repeat := first_repeat(lines, n):
            found.repeats.append((lines[0], repeat))
        else:
            found.clean.append((prompt[prompt != UNSCORED], answer[answer != UNSCORED]))
    return found


def confirm_without_repeats(graph: Graph, task: Task, longest: Survey) -> str:
    """Raise unless the program writes the answers that repeat no n-gram. Says how many it wrote."""
    short = (survey(task, length, longest.n, 0) for length in range(1, _SHORT_LENGTHS + 1))
    checked = 0
    for each in (*short, longest):
        sizes = np.cumsum([len(answer) for _, answer in each.clean])
        if clean := each.clean[: 1 + np.searchsorted(sizes, _CHECKED_TOKENS)]:
            examples = Examples(*map(padded, zip(*clean, strict=True)))
            if len(wrong_rows(graph, task, examples)):
                raise AssertionError(f"bug in lengthgen: {task.name} fails at length {each.length}")
            checked += len(clean)
    return f"{checked} such examples of lengths up to {longest.length}"


def largest_edit(task: Task, length: int) -> int:
    """The most tokens that a step changes, among some steps before the final answer."""
    drawn = task.draw(length, _EDITED_EXAMPLES, generator(Stream.CHECK, length), range(0))
    edits = [0]
    for prompt, answer in zip(*drawn, strict=True):
        steps = list(pairwise(_lines(task, prompt, answer)[:-1]))
        edits += [_distance(*step) for step in steps[:: max(1, len(steps) // _EDITS_PER_EXAMPLE)]]
    return max(edits)


def _distance(old: Sequence[str], new: Sequence[str]) -> int:
    """Levenshtein's, a row of the table at a time."""
    tokens, places = np.array(new, str), np.arange(len(new) + 1)
    row = places
    for token in old:
        row = np.append(row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + (tokens != token)))
        row = np.minimum.accumulate(row - places) + places
    return int(row[-1])


def _lines(task: Task, prompt: Ints, answer: Ints) -> list[list[str]]:
    example = task.decode(prompt, answer)
    lines: list[list[str]] = [list(example.prompt), []]
    for token in example.answer:
        if token == NEWLINE:
            lines.append([])
        else:
            lines[-1].append(token)
    return lines
