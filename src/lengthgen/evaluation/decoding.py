"""Teacher forcing and greedy decoding, seeing of a trace just what a model saw in training."""

import math
import time
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

import numpy as np
from torch import Tensor

from lengthgen.core.vocabulary import EOS, Ints
from lengthgen.evaluation.predictor import scored_columns
from lengthgen.model.base import SequenceModel
from lengthgen.model.generation import SlidingWindow, generate, likeliest_token
from lengthgen.model.inference import logits_in_pieces
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Batch
from lengthgen.task.trace import Cut, Trace, stride_of

_OUT_OF_TIME = -1


class Budget(NamedTuple):
    """The most tokens that a model may write in all and in one line, with whatever ends them."""

    answer: int
    line: int
    deadline: float = math.inf


def likeliest(model: SequenceModel, tokens: Ints, columns: Ints) -> Ints:
    """The model's choice at the given columns of each row."""
    pieces = logits_in_pieces(model, tokens, columns)
    return np.concatenate([likeliest_token(each) for each in pieces])


def answer(model: SequenceModel, task: Task, prompt: Ints, most: int) -> Ints:
    """Up to `most` tokens that the model writes before `<eos>`."""
    end = task.vocabulary[EOS]
    (written,) = generate(model, task.layout.opening(prompt[None], task.vocabulary), most, [end])
    return np.asarray(written[written != end])


class Decoder:
    """Takes and gives the task's token numbers. The model's other tokens follow those."""

    def __init__(self, model: SequenceModel, task: Task, window: int) -> None:
        self._model, self._task = model, task
        self._trace = task.layout if isinstance(task.layout, Trace) else None
        self._sliding = SlidingWindow(window, stride_of(window)) if window else None
        theirs = {token: number for number, token in enumerate(model.config.vocabulary)}
        self.tokens = tuple(dict.fromkeys([*task.vocabulary.tokens, *theirs]))
        self._to_model = np.array([theirs[token] for token in self.tokens])
        self._from_model = self._to_model.argsort()

    def views(self, batch: Batch) -> Iterator[tuple[Sequence[Cut] | None, Batch]]:
        """The batch as the model reads it: whole, or a window of each trace at a time."""
        if not self._trace:
            yield None, batch
            return
        by_row = self._token_cuts(batch) if self._sliding else self._trace.line_cuts(batch)
        for alike in zip_longest(*by_row):
            cuts = [cut for cut in alike if cut is not None]
            yield cuts, self._trace.cut_out([batch] * len(cuts), cuts)

    def logits(self, tokens: Ints, columns: Ints) -> Iterator[Tensor]:
        for piece in logits_in_pieces(self._model, self._to_model[tokens], columns):
            yield piece[..., self._to_model.tolist()]

    def likeliest(self, tokens: Ints, columns: Ints) -> Ints:
        return self._from_model[likeliest(self._model, self._to_model[tokens], columns)]

    def teacher_forced(self, batch: Batch) -> Ints:
        """The model's choice at each scored place, given the right tokens before it."""
        chosen = np.full_like(batch.targets, UNSCORED)
        for cuts, view in self.views(batch):
            columns = scored_columns(view)
            found = chosen if cuts is None else np.empty_like(view.tokens)
            found[:, columns] = self.likeliest(view.tokens, columns)
            for (row, start, scored, stop), choices in zip(cuts or (), found, strict=False):
                chosen[row, scored:stop] = choices[scored - start : stop - start]
        return chosen

    def greedy(self, openings: Sequence[Ints], begun: Sequence[Ints], budget: Budget) -> list[Ints]:
        """Each answer, going on from the whole lines that it has begun with. It ends in `<eos>`
        unless the budget or the model's positions ran out."""
        contexts = [np.append(*pair) for pair in zip(openings, begun, strict=True)]
        end = self._task.vocabulary[EOS]
        if self._sliding or not self._trace:
            rests = self._continued(contexts, budget.answer, [end], budget.deadline)
            return [np.append(*pair)[: budget.answer] for pair in zip(begun, rests, strict=True)]

        newline, written = self._trace.newline, [each.tolist() for each in begun]
        views = {
            row: _last_line(context, len(opening) - 1, newline)
            for row, (opening, context) in enumerate(zip(openings, contexts, strict=True))
        }
        while views:
            lines = self._continued([*views.values()], budget.line, [newline, end], budget.deadline)
            for (row, view), line in zip(list(views.items()), lines, strict=True):
                written[row] += line.tolist()
                views[row] = np.append(view[-1], line)
                if newline not in line or len(written[row]) >= budget.answer:
                    del views[row]
        return [np.array(tokens[: budget.answer], np.int64) for tokens in written]

    def _continued(
        self, contexts: Sequence[Ints], most: int, stops: list[int], deadline: float
    ) -> list[Ints]:
        def choose(logits: Tensor) -> Ints:
            chosen = likeliest_token(logits)
            return chosen if time.monotonic() < deadline else np.full_like(chosen, _OUT_OF_TIME)

        limit = None if self._sliding else self._model.max_positions
        rooms = np.array([min(most, (limit or math.inf) + 1 - len(each)) for each in contexts])
        ends, written = [*self._to_model[stops].tolist(), _OUT_OF_TIME], dict[int, Ints]()
        for room in np.unique(rooms).tolist():
            rows = np.flatnonzero(rooms == room).tolist()
            prompts = [self._to_model[contexts[row]] for row in rows]
            found = generate(
                self._model, prompts, max(0, room), ends, window=self._sliding, choose=choose
            )
            written.update(zip(rows, found, strict=True))
        in_order = (written[row] for row in range(len(contexts)))
        return [self._from_model[each[each != _OUT_OF_TIME]] for each in in_order]

    def _token_cuts(self, batch: Batch) -> Iterator[list[Cut]]:
        sliding = self._sliding
        assert sliding
        for row, targets in enumerate(batch.targets):
            scored = np.flatnonzero(targets != UNSCORED).tolist()
            runs = groupby(scored, lambda column: sliding.start(column + 1))
            spans = ((start, list(columns)) for start, columns in runs)
            yield [Cut(row, start, columns[0], columns[-1] + 1) for start, columns in spans]


def _last_line(tokens: Ints, separator: int, newline: int) -> Ints:
    """The last line, with the markers at both of its ends."""
    markers = [0, separator, *np.flatnonzero(tokens == newline)]
    return tokens[markers[-2] :]
