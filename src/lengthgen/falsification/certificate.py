"""Covers every input of a one-layer model without positions, by its count vectors.

The model's answer depends only on the counts of letters and on the last token. The task's may
depend on their order, so each count vector goes with every state of the task that it can reach.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from lengthgen.automata.graph import ABSENT
from lengthgen.core.vocabulary import BOS, EOS, SEP, Floats, Ints
from lengthgen.evaluation.predictor import Predictor, writes_answers
from lengthgen.evaluation.trained import NeuralPredictor
from lengthgen.model.by_counts import CountModel, depends_on_counts_only
from lengthgen.model.transformer import Transformer
from lengthgen.task.automaton import Automaton, automaton_of
from lengthgen.task.layout import UNSCORED, Continuation, Labels, padded

CERTAIN = 1e-4
"""A smaller margin certifies nothing: float32 moves a logit by about a hundredth of this."""
_MOST_AT_ONE_LENGTH = 400_000


class Layer(NamedTuple):
    """All inputs of one length."""

    length: int
    vectors: int
    least_margin: float
    row: int
    """Of the input with that margin."""


class Certificate:
    def __init__(self, predictor: NeuralPredictor, automaton: Automaton) -> None:
        assert isinstance(predictor.model, Transformer)
        self._model, (self._machine, self._exact_up_to) = CountModel(predictor.model), automaton
        task, ids = predictor.task, predictor.model.vocabulary.index
        self._letters = np.array(list(map(ids, task.alphabet.tokens)))
        self._start = np.arange(predictor.model.outputs) == ids(BOS)
        reads_last_letter = isinstance(task.layout, Labels) and task.layout.read_at == "last"
        self._marker = None if reads_last_letter else ids(SEP)
        ending = (EOS,) if writes_answers(task) else ()
        due = [() if each is None else (*each, *ending) for each in self._machine.outputs]
        self._due = padded([list(map(ids, each)) for each in due])
        self._steps: list[Ints] = []
        """For each length and row: the row that it extends, times the letters, plus its letter."""

    def layers(self) -> Iterator[Layer]:
        """By rising length, for as long as they stay small enough."""
        letters, transitions = len(self._letters), self._machine.transitions
        counts, states = np.zeros((1, letters), np.int64), np.zeros(1, np.int64)
        for length in count(1):
            kinds = (length + 1) ** (letters - 1) * letters * len(transitions)
            is_too_large = len(states) * letters > _MOST_AT_ONE_LENGTH or kinds >= 2**63
            if is_too_large or length > (self._exact_up_to or length):
                return
            steps = np.flatnonzero(transitions[states] != ABSENT)
            rows, last = np.divmod(steps, letters)
            counts = counts[rows] + np.eye(letters, dtype=np.int64)[last]
            states = transitions[states[rows], last]
            keys = (
                counts[:, 1:] @ (length + 1) ** np.arange(letters - 1) * len(transitions) + states
            )
            _, kept = np.unique(keys * letters + last * (self._marker is None), return_index=True)
            counts, states = counts[kept], states[kept]
            self._steps.append(steps[kept].astype(np.int32))
            margins = np.append(self._margins(counts, last[kept], states), np.inf)
            yield Layer(length, len(kept), float(margins.min()), int(margins.argmin()))

    def word(self, layer: Layer) -> Ints:
        """An input with the layer's least margin."""
        word, row = [], layer.row
        for steps in reversed(self._steps[: layer.length]):
            row, letter = divmod(int(steps[row]), len(self._letters))
            word.append(letter)
        return np.array(word[::-1])

    def _margins(self, letter_counts: Ints, last_letters: Ints, states: Ints) -> Floats:
        """The least lead of a right token over the others, under teacher forcing."""
        counts = np.tile(self._start.astype(np.int64), (len(states), 1))
        counts[:, self._letters] += letter_counts
        last, margins = self._letters[last_letters], np.full(len(states), np.inf)
        if self._marker is not None:
            last[:] = self._marker
            counts[:, self._marker] += 1
        for due in self._due[states].T:
            if len(rows := np.flatnonzero(due != UNSCORED)):
                logits = self._model.logits(counts[rows], last[rows])
                right = logits[np.arange(len(rows)), due[rows]]
                logits[np.arange(len(rows)), due[rows]] = -np.inf
                leads = np.nan_to_num(right - logits.max(axis=1))
                margins[rows] = np.minimum(margins[rows], leads)
                counts[rows, due[rows]] += 1
                last[rows] = due[rows]
        return margins


def certificate_for(predictor: Predictor) -> Certificate | None:
    if not isinstance(predictor, NeuralPredictor) or not depends_on_counts_only(predictor.model):
        return None
    layout = predictor.task.layout
    has_more_markers = (
        isinstance(layout, Labels) and layout.every_prefix and layout.read_at == "end"
    )
    if has_more_markers or not (isinstance(layout, Labels) or layout == Continuation()):
        return None
    automaton = automaton_of(predictor.task)
    return automaton and Certificate(predictor, automaton)
