"""A predictor as a function from words to its own answers."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lengthgen.automata.graph import Letters
from lengthgen.automata.moore import Output
from lengthgen.core.errors import LengthgenError
from lengthgen.evaluation.predictor import Predictor, Questions
from lengthgen.task.domain import Strings
from lengthgen.task.layout import Examples, Labels


class Answers:
    """For a task with answers of one token. A word that is no input of the task gets None."""

    def __init__(self, predictor: Predictor, longest: int) -> None:
        task = predictor.task
        domain, is_label = task.domain(longest), isinstance(task.layout, Labels)
        has_one_token = is_label or task.longest_answer(longest) == 1
        if not has_one_token or task.prompt_size(longest) != longest:
            raise LengthgenError(
                f"`{task.name}` does not answer a string with one token, as a program or a machine "
                "that is fitted to a model does"
            )
        self._predictor = predictor
        self._domain = domain if isinstance(domain, Strings) else None
        self._place = -1 if is_label else 0
        self._known: dict[Letters, Output | None] = {(): None}

    def __call__(self, words: Sequence[Letters]) -> list[Output | None]:
        by_length = defaultdict(list)
        for word in dict.fromkeys(words):
            if word not in self._known:
                by_length[len(word)].append(word)
        for same in by_length.values():
            self._known |= dict.fromkeys(same) | self._asked(same)
        return [self._known[word] for word in words]

    def _asked(self, words: list[Letters]) -> dict[Letters, Output]:
        task, length = self._predictor.task, len(words[0])
        if length > self._predictor.longest_usable(length):
            return {}
        if self._domain:
            cases = self._domain.cases(np.array(words))
            words = [case.prompt for case in cases if case]
        if not words:
            return {}
        # The token that is read comes before any of the answer, so any answer will do.
        slots = 1
        if isinstance(task.layout, Labels):
            slots = len(range(length + 1)[task.layout.labelled_prefixes])
        examples = Examples(np.array(words), np.zeros((len(words), slots), np.int64))
        marks = self._predictor.mark(Questions(task, length, examples))
        return {word: (marks.chosen(row)[self._place],) for row, word in enumerate(words)}
