"""A neural network that reads a task's own tokens."""

import math
from contextlib import AbstractContextManager

import numpy as np
import torch

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.vocabulary import EOS, Floats, Ints
from lengthgen.core.wording import listing
from lengthgen.evaluation.decoding import Budget, Decoder
from lengthgen.evaluation.predictor import (
    SLACK,
    Marks,
    Predictor,
    Questions,
    Tokens,
    scored_columns,
    up_to_first_error,
    writes_answers,
)
from lengthgen.model.base import SequenceModel
from lengthgen.model.device import repeatable
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Batch, Labels
from lengthgen.task.trace import Trace, require_room_for

_LEAST_SHOWN = 32
"""Tokens of a wrong answer, however short the right one is."""


class NeuralPredictor(Predictor):
    """Teacher forcing marks all of an answer in one pass. Only the final answer of a scratchpad
    with an error in it has to be generated."""

    def __init__(
        self, model: SequenceModel, task: Task, run: RunSettings | None, window: int = 0
    ) -> None:
        super().__init__(task)
        self.model, self.run_settings = model, run
        self.parameters = sum(each.numel() for each in model.parameters())
        if run:
            self.pe, self.arch, self.usual_examples = run.pe, run.arch, run.examples
        self._window = run.training.window if run else window
        self._decoder = Decoder(model, task, self._window)

    def mark(self, questions: Questions) -> Marks:
        chosen = self._decoder.teacher_forced(questions.batch)[:, questions.columns]
        wrong = questions.scored & ~self.task.is_right(chosen, questions.targets)
        return Marks(wrong, lambda row: self._named(chosen[row, questions.scored[row]]))

    def margins(self, questions: Questions) -> Floats:
        """The least lead of a right token's logit over the others."""
        margins = np.full(len(questions), np.inf)
        for cuts, view in self._decoder.views(questions.batch):
            rows = slice(None) if cuts is None else [cut.row for cut in cuts]
            margins[rows] = np.minimum(margins[rows], self._least_leads(view))
        return margins

    def _least_leads(self, batch: Batch) -> Floats:
        margins = np.full(len(batch.tokens), np.nan)
        fits = batch.sizes() <= (self.model.max_positions or math.inf)
        if not fits.any():
            return margins
        batch = Batch(batch.tokens[fits], batch.targets[fits]).rows(0, len(fits))
        columns = scored_columns(batch)
        leads, done = [], 0
        for logits in self._decoder.logits(batch.tokens, columns):
            targets = batch.targets[done : done + len(logits), columns]
            done += len(logits)
            places = torch.from_numpy(targets.clip(min=0))[..., None].to(logits.device)
            rival = logits.scatter(-1, places, -math.inf).amax(-1)
            lead = (logits.gather(-1, places)[..., 0] - rival).abs().nan_to_num(0).cpu().numpy()
            right = self.task.is_right(logits.argmax(-1).cpu().numpy(), targets)
            leads.append(np.where(targets == UNSCORED, np.inf, np.where(right, lead, -lead)))
        margins[fits] = np.concatenate(leads).min(axis=1)
        return margins

    def completions(self, questions: Questions, marks: Marks, rows: Ints) -> list[Tokens]:
        task, length = self.task, questions.length
        prompts, answers = ([e[e != UNSCORED] for e in part[rows]] for part in questions.examples)
        begun = [each[:0] for each in answers]
        if isinstance(task.layout, Trace):  # the lines before the first error need no decoding
            errors = (marks.wrong.argmax(axis=1) - questions.scored.argmax(axis=1))[rows]
            for row, (right, error) in enumerate(zip(answers, errors, strict=True)):
                newlines = np.flatnonzero(right[:error] == task.layout.newline)
                begun[row] = right[: newlines.max(initial=-1) + 1]
        budget = _budget(task.longest_answer(length), task.longest_line(length))
        openings = list(map(self._opening, prompts))
        return list(map(self._named, self._decoder.greedy(openings, begun, budget)))

    def mistake(self, question: Questions, deadline: float = math.inf) -> Tokens | None:
        task, ((prompt,), (right,)) = self.task, question.examples
        if writes_answers(task):
            lines = task.layout.lines(right) if isinstance(task.layout, Trace) else [right]
            budget = _budget(*(max(n, _LEAST_SHOWN) for n in (len(right), max(map(len, lines)))))
            written = self._written(prompt, budget._replace(deadline=deadline))
            due = np.append(right, task.vocabulary[EOS])
            if not task.is_right(written[: len(due)], due[: len(written)]).all():
                return self._named(written)
            if len(written) == len(due):
                return None
        return up_to_first_error(question, self.mark(question))

    def answer(self, prompt: Ints) -> Tokens:
        task, opening = self.task, self._opening(prompt)
        if not writes_answers(task):
            read = task.layout.scored_columns if isinstance(task.layout, Labels) else np.s_[-1:]
            columns = np.arange(len(opening))[read]
            labels = self._decoder.likeliest(opening[None], columns) if len(columns) else columns
            return self._named(labels.ravel())
        require_room_for(len(prompt), self._window, "this input")
        if not self._window:
            self.model.require_positions(len(opening))
        length = self.run_settings.test_length if self.run_settings else task.train_length
        if not isinstance(task.layout, Trace):
            most = task.input_size(length) + 2 * len(prompt)
            return self._named(self._written(prompt, Budget(most, most)))
        longer = max(1.0, len(prompt) / task.prompt_size(length))
        budget = _budget(
            longer**2 * task.longest_answer(length), longer * task.longest_line(length)
        )
        return self._named(self._written(prompt, budget))

    def require_length(self, length: int) -> None:
        self.task.require_room(length, self._window)
        if self.model.max_positions is not None:
            with located(f"length {length}"):
                self.model.require_positions(self.task.context_size(length, self._window))

    def computing(self) -> AbstractContextManager[None]:
        threads = self.run_settings.threads if self.run_settings else torch.get_num_threads()
        return repeatable(self.model.device, threads)

    def _opening(self, prompt: Ints) -> Ints:
        return np.asarray(self.task.layout.opening(prompt[None], self.task.vocabulary)[0])

    def _written(self, prompt: Ints, budget: Budget) -> Ints:
        return self._decoder.greedy([self._opening(prompt)], [prompt[:0]], budget)[0]

    def _named(self, numbers: Ints) -> Tokens:
        return tuple(self._decoder.tokens[number] for number in numbers.tolist())


def require_known_tokens(model: SequenceModel, task: Task) -> None:
    known = set(model.config.vocabulary)
    if unknown := [each for each in task.vocabulary.tokens if each not in known]:
        raise LengthgenError(
            f"`{task.name}` has tokens that the model does not know: {listing(unknown)}",
            f"its tokens are: {listing(model.config.vocabulary)}",
        )


def _budget(answer: float, line: float) -> Budget:
    return Budget(round(SLACK * (answer + 1)), round(SLACK * (line + 1)))
