"""Scoring a scratchpad: each step given the right line before it, and the final answer unaided."""

from collections.abc import Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

import numpy as np

from lengthgen.core.vocabulary import EOS, Bools, Ints
from lengthgen.evaluation.decoding import likeliest, scored_columns
from lengthgen.model.generation import SlidingWindow, generate
from lengthgen.model.transformer import Transformer
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Batch, Examples
from lengthgen.task.windows import Cut, cut_out, line_cuts, require_room_for, stride_of

_SLACK = 2
"""A model may write this many times as much as the longest right answer, before it is cut off."""


class Budget(NamedTuple):
    """The most tokens that a model may write in all and in one line, with whatever ends them."""

    answer: int
    line: int


def choices_through_window(model: Transformer, task: Task, batch: Batch, window: int) -> Ints:
    """The model's choice at each scored place, seeing just what it would when it generates."""
    chosen = np.full_like(batch.targets, UNSCORED)
    for alike in zip_longest(*window_cuts(task, batch, window)):
        cuts = [cut for cut in alike if cut is not None]
        part = cut_out([batch] * len(cuts), cuts, task)
        columns = scored_columns(part)
        found = np.empty_like(part.tokens)
        found[:, columns] = likeliest(model, part.tokens, columns)
        for (row, start, scored, stop), choices in zip(cuts, found, strict=True):
            chosen[row, scored:stop] = choices[scored - start : stop - start]
    return chosen


def window_cuts(task: Task, batch: Batch, window: int) -> list[list[Cut]]:
    """For each row, the parts that a model sees one after another when it generates."""
    return _token_cuts(batch, window) if window else line_cuts(batch, task)


def _token_cuts(batch: Batch, window: int) -> list[list[Cut]]:
    sliding = SlidingWindow(window, stride_of(window))

    def cuts(row: int) -> list[Cut]:
        scored = np.flatnonzero(batch.targets[row] != UNSCORED).tolist()
        runs = groupby(scored, lambda column: sliding.start(column + 1))
        spans = ((start, list(columns)) for start, columns in runs)
        return [Cut(row, start, columns[0], columns[-1] + 1) for start, columns in spans]

    return [cuts(row) for row in range(len(batch.tokens))]


def steps_right(task: Task, targets: Ints, wrong: Bools) -> tuple[int, int]:
    """How many lines have no wrong token, and how many there are."""
    ends = np.isin(targets, [task.newline or UNSCORED, task.vocabulary[EOS]])
    line_numbers: Ints = (np.cumsum(ends) - ends.ravel()).reshape(ends.shape)
    lines = int(ends.sum())
    return lines - len(np.unique(line_numbers[wrong])), lines


def final_answers_right(
    model: Transformer, task: Task, length: int, examples: Examples, first_errors: Ints, window: int
) -> int:
    """On how many examples a model that writes unaided ends with the right final answer.

    Before a row's first error it would write the right tokens, so whole lines of those are kept.
    """
    prompts, answers = ([row[row != UNSCORED] for row in part] for part in examples)
    openings = [task.layout.opening(prompt[None], task.vocabulary)[0] for prompt in prompts]
    begun = [answer[:0] for answer in answers]
    if task.newline is not None:
        for row, (answer, error) in enumerate(zip(answers, first_errors, strict=True)):
            newlines = np.flatnonzero(answer[:error] == task.newline)
            begun[row] = answer[: newlines.max(initial=-1) + 1]
    budget = _budget(model, task, length, max(map(len, openings)), window)
    written = write(model, task, openings, begun, budget, window)
    return sum(
        found[-1] == task.vocabulary[EOS]
        and task.is_right_answer(task.final_answer(found[:-1]), task.final_answer(answer))
        for found, answer in zip(written, answers, strict=True)
    )


def _budget(model: Transformer, task: Task, length: int, opening: int, window: int) -> Budget:
    """A model that runs past its table of positions is cut off there, and so is wrong."""
    answer = _SLACK * (task.longest_answer(length) + 1)
    line = _SLACK * (task.longest_line(length) + 1)
    limit = model.positions.limit
    if limit is None or window:
        return Budget(answer, line)
    if task.newline is None:
        return Budget(min(answer, limit - opening + 1), line)
    return Budget(answer, min(line, limit // 2))


def unaided(model: Transformer, task: Task, length: int, prompt: Ints, window: int) -> Ints:
    """What a model writes after one prompt. It ends in `<eos>` unless it was cut off."""
    (opening,) = task.layout.opening(prompt[None], task.vocabulary)
    budget = _budget(model, task, length, len(opening), window)
    return write(model, task, [opening], [prompt[:0]], budget, window)[0]


def whole_trace(model: Transformer, task: Task, prompt: Ints, settings: RunSettings) -> Ints:
    """What a model of a Turing Program writes after one prompt, without the `<eos>`."""
    window = settings.training.window
    require_room_for(len(prompt), window, "this input")
    longer = max(1.0, len(prompt) / task.prompt_size(settings.test_length))
    budget = Budget(
        answer=round(_SLACK * longer**2 * (task.longest_answer(settings.test_length) + 1)),
        line=round(_SLACK * longer * (task.longest_line(settings.test_length) + 1)),
    )
    openings = list(task.layout.opening(prompt[None], task.vocabulary))
    (written,) = write(model, task, openings, [prompt[:0]], budget, window)
    return np.asarray(written[written != task.vocabulary[EOS]])


def write(
    model: Transformer,
    task: Task,
    openings: Sequence[Ints],
    begun: Sequence[Ints],
    budget: Budget,
    window: int,
) -> list[Ints]:
    """Each answer, going on from the whole lines that it has begun with. It ends in `<eos>` unless
    it was cut off."""
    end = task.vocabulary[EOS]
    if task.newline is None or window:
        sliding = SlidingWindow(window, stride_of(window)) if window else None
        prompts = [np.append(*pair) for pair in zip(openings, begun, strict=True)]
        rests = generate(model, prompts, budget.answer, [end], window=sliding)
        return [np.append(*pair)[: budget.answer] for pair in zip(begun, rests, strict=True)]

    written = [answer.tolist() for answer in begun]
    views = {
        row: _last_line(np.append(opening, answer), len(opening) - 1, task.newline)
        for row, (opening, answer) in enumerate(zip(openings, begun, strict=True))
    }
    while views:
        lines = generate(model, list(views.values()), budget.line, [task.newline, end])
        for (row, view), line in zip(list(views.items()), lines, strict=True):
            written[row] += line.tolist()
            views[row] = np.append(view[-1], line)
            if line[-1] != task.newline or len(written[row]) >= budget.answer:
                del views[row]
    return [np.array(tokens[: budget.answer]) for tokens in written]


def _last_line(tokens: Ints, separator: int, newline: int) -> Ints:
    """The last line, with the markers at both of its ends."""
    markers = [0, separator, *np.flatnonzero(tokens == newline)]
    return tokens[markers[-2] :]
