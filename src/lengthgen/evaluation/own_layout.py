"""A Hugging Face model whose vocabulary is the task's, such as one from `export`."""

from collections.abc import Iterable

import numpy as np

from lengthgen.core.vocabulary import EOS
from lengthgen.evaluation.foreign import Question, Reply
from lengthgen.evaluation.huggingface import CausalModel, require_context
from lengthgen.interop.pretrained import Pretrained
from lengthgen.task.base import Task
from lengthgen.task.layout import UNSCORED, Batch, Examples, Labels


def has_own_layout(model: Pretrained, task: Task) -> bool:
    return set(model.tokenizer.get_vocab()) == set(task.vocabulary.tokens)


class OwnLayout:
    writes_in_full = False
    _model: CausalModel

    def __init__(self, model: Pretrained, task: Task) -> None:
        self._pretrained, self._task = model, task
        numbers = model.tokenizer.get_vocab()
        self._numbers = np.array([numbers[token] for token in task.vocabulary.tokens])
        self._tokens = {number: token for token, number in numbers.items()}

    def prepare(self, questions: Iterable[Question]) -> None:
        for question in questions:
            needed = self._batch(question).tokens.size
            require_context(self._pretrained, needed, question.length, "test shorter lengths")
        self._model = CausalModel(self._pretrained)
        self._model.require_causal(*self._numbers[:2].tolist())

    def reply(self, question: Question) -> Reply:
        (tokens,), (targets,) = self._batch(question)
        scored = targets != UNSCORED
        chosen = np.array(self._model.choices(self._numbers[tokens].tolist(), len(tokens)))[scored]
        marks = (chosen == self._numbers[targets[scored]]).tolist()
        written = [self._tokens.get(each, f"<{each}>") for each in chosen.tolist()]
        if isinstance(self._task.layout, Labels):
            return Reply(tuple(written), [*marks, True])
        return Reply(tuple(written[: [*written, EOS].index(EOS)]), marks)

    def notes(self) -> list[str]:
        return [
            "The model's vocabulary is that of the task, so it was asked as lengthgen's own "
            "models are: after `<bos>`, without solved examples. In an error, it was given the "
            "right answer up to each token."
        ]

    def prompt(self, question: Question) -> None:
        return None

    def _batch(self, question: Question) -> Batch:
        example, vocabulary = question.example, self._task.vocabulary
        rows = (vocabulary.encode(each)[None] for each in (example.prompt, example.answer))
        return self._task.layout.batch(Examples(*rows), vocabulary)
