"""A model under test: how surely it is right on many inputs, and what it says to one."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple, Protocol

import numpy as np
import torch

from lengthgen.compiler.compiled import Compiled
from lengthgen.core.vocabulary import EOS, Floats, Ints
from lengthgen.evaluation.compiled_scores import marked
from lengthgen.evaluation.decoding import answer, scored_columns
from lengthgen.evaluation.scratchpads import unaided, window_cuts
from lengthgen.model.inference import logits_in_pieces
from lengthgen.model.transformer import Transformer
from lengthgen.task.base import Task, token_codes
from lengthgen.task.domain import Case
from lengthgen.task.formats.language import ACCEPT, REJECT
from lengthgen.task.layout import UNSCORED, Batch, Examples, Labels, padded
from lengthgen.task.windows import cut_out


class Said(NamedTuple):
    """A wrong answer."""

    tokens: tuple[str, ...]
    cut_off: bool = False
    final_answer_right: bool | None = None


class Subject(Protocol):
    task: Task
    model: Transformer

    def margins(self, cases: Sequence[Case]) -> Floats:
        """Negative where the model is wrong, and NaN where it has too few positions to say."""

    def mistake(self, case: Case) -> Said | None:
        """What the model says when it is run on this input alone, if that is wrong."""


class TrainedSubject:
    """The margin is the least lead of the right token's logit, given the right tokens so far."""

    def __init__(self, model: Transformer, task: Task, window: int) -> None:
        self.model = model
        self.task = task
        self._window = window

    def margins(self, cases: Sequence[Case]) -> Floats:
        margins, task = np.full(len(cases), np.inf), self.task
        for rows, examples in _by_size(cases):
            batch = task.layout.batch(examples, task.vocabulary)
            if task.newline is None:
                margins[rows] = self._row_margins(batch)
                continue
            cuts = [cut for row in window_cuts(task, batch, self._window) for cut in row]
            by_cut = self._row_margins(cut_out([batch] * len(cuts), cuts, task))
            with np.errstate(invalid="ignore"):
                np.minimum.at(margins, rows[[cut.row for cut in cuts]], by_cut)
        return margins

    def _row_margins(self, batch: Batch) -> Floats:
        margins = np.full(len(batch.tokens), np.nan)
        fits = batch.sizes() <= (self.model.positions.limit or math.inf)
        if not fits.any():
            return margins
        batch = Batch(batch.tokens[fits], batch.targets[fits]).rows(0, len(fits))
        columns = scored_columns(batch)
        leads, done = [], 0
        for logits in logits_in_pieces(self.model, batch.tokens, columns):
            targets = batch.targets[done : done + len(logits), columns]
            done += len(logits)
            places = torch.from_numpy(targets.clip(min=0))[..., None].to(logits.device)
            rival = logits.scatter(-1, places, -math.inf).amax(-1)
            lead = (logits.gather(-1, places)[..., 0] - rival).abs().nan_to_num(0).cpu().numpy()
            right = self.task.is_right(logits.argmax(-1).cpu().numpy(), targets)
            leads.append(np.where(targets == UNSCORED, np.inf, np.where(right, lead, -lead)))
        margins[fits] = np.concatenate(leads).min(axis=1)
        return margins

    def mistake(self, case: Case) -> Said | None:
        task, ((prompt,), (right,)) = self.task, case.as_examples()
        if isinstance(task.layout, Labels):
            labels = answer(self.model, task, prompt, 0)
            return None if task.is_right(labels, right).all() else Said(self._named(labels))
        written = unaided(self.model, task, case.length, prompt, self._window)
        due = np.append(right, task.vocabulary[EOS])
        if task.is_right(written[: len(due)], due[: len(written)]).all():
            return None
        cut_off = bool(written[-1] != due[-1])
        written = written if cut_off else written[:-1]
        final_right = not cut_off and task.is_right_answer(
            *map(task.final_answer, (written, right))
        )
        return Said(
            self._named(written), cut_off, final_right if task.scores_final_answer else None
        )

    def _named(self, numbers: Ints) -> tuple[str, ...]:
        return self.task.vocabulary.decode(numbers)


class CompiledSubject:
    """Exact weights have no near misses, so the margin says only right or wrong."""

    def __init__(self, compiled: Compiled, task: Task) -> None:
        self.model = compiled.model
        self.task = task
        self._compiled = compiled

    def margins(self, cases: Sequence[Case]) -> Floats:
        margins = np.empty(len(cases))
        for rows, examples in _by_size(cases):
            wrong = marked(self._compiled, self.task, examples).wrong
            margins[rows] = np.where(wrong.any(axis=1), -1, 1)
        return margins

    def mistake(self, case: Case) -> Said | None:
        (wrong,), (targets,), (found,) = marked(self._compiled, self.task, case.as_examples())
        if not wrong.any():
            return None
        scored = targets != UNSCORED
        tokens = tuple(map(self._named, found[scored]))
        if isinstance(self.task.layout, Labels):
            return Said(tokens)
        # Up to its first error, this is also what the model writes unaided.
        tokens = tokens[: wrong[scored].argmax() + 1]
        return Said(tokens[:-1]) if tokens[-1] == EOS else Said(tokens, cut_off=True)

    def _named(self, found: Ints) -> str:
        task, kind = self.task, self._compiled.interface.kind
        if kind == "language":
            return ACCEPT if found[0] else REJECT
        if kind == "rasp-l":
            names = dict(zip(token_codes(task).tolist(), task.vocabulary.tokens, strict=True))
            return names.get(int(found), f"<{found}>")
        held = list(compress(self._compiled.config.outputs, found))
        is_one_token = len(held) == 1 and not isinstance(task.layout, Labels)
        return held[0] if is_one_token else "{" + ",".join(held) + "}"


def _by_size(cases: Sequence[Case]) -> list[tuple[Ints, Examples]]:
    groups = defaultdict(list)
    for row, case in enumerate(cases):
        groups[len(case.prompt)].append(row)
    return [
        (
            np.array(rows),
            Examples(
                np.array([cases[row].prompt for row in rows], np.int64),
                padded([cases[row].answer for row in rows]),
            ),
        )
        for rows in groups.values()
    ]
