"""What C-RASP programs, RASP-L programs and the weights compiled from them share."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import ProgramKind
from lengthgen.core.vocabulary import EOS, Ints
from lengthgen.crasp.interpreter import Values
from lengthgen.evaluation.agreement import disagreements, prefixes_and_targets
from lengthgen.evaluation.predictor import (
    SLACK,
    Marks,
    Predictor,
    Questions,
    Tokens,
    up_to_first_error,
)
from lengthgen.task.formats.language import ACCEPT, REJECT
from lengthgen.task.layout import UNSCORED, Labels


class ProgramPredictor(Predictor):
    """It has no near misses, so its margin says only right or wrong."""

    usual_examples = 500
    may_have_seen_examples = False
    kind: ProgramKind
    predicted: Sequence[str] = ()
    """The tokens of its `NEXT` rules."""

    @abstractmethod
    def encode(self, tokens: Sequence[str]) -> Ints:
        """Raises for a token that it cannot read."""

    @abstractmethod
    def outputs(self, words: Ints) -> Values:
        """After each prefix, the empty one included: (words, prefixes, outputs)."""

    @abstractmethod
    def continuation(self, prompt: Ints, most: int, stop: str | None) -> Sequence[str]:
        """Greedy decoding, which also ends at a token that it cannot read back."""

    @cached_property
    def codes(self) -> Ints:
        """The numbers by which a RASP-L program sees the task's tokens."""
        return self.task.token_codes

    @cached_property
    def _spellings(self) -> Sequence[str]:
        """Of the task's tokens, as the program knows them."""
        is_raspl = self.kind == "rasp-l"
        return list(map(str, self.codes)) if is_raspl else self.task.vocabulary.tokens

    def mark(self, questions: Questions) -> Marks:
        if self.kind == "count":
            raise LengthgenError("this model gives a count, which is the answer to no task")
        if self.kind == "rasp-l":
            words, targets = questions.batch
            found = self._outputs(words, targets)[:, 1:]
            wrong = found[..., 0] != self.codes[targets]
        else:
            words, targets = prefixes_and_targets(self.task, questions.examples)
            found = self._outputs(words, targets[:, 1:])
            wrong = disagreements(self.task, self.predicted, found, targets)
        scored = targets != UNSCORED
        return Marks(
            questions.spread(wrong[scored]),
            lambda row: tuple(map(self._named, found[row, scored[row]])),
        )

    def mistake(self, question: Questions, deadline: float = math.inf) -> Tokens | None:
        return up_to_first_error(question, self.mark(question))

    def completions(self, questions: Questions, marks: Marks, rows: Ints) -> list[Tokens]:
        most = SLACK * (self.task.longest_answer(questions.length) + 1)
        prompts = questions.examples.prompts[rows]
        return [self.answer(prompt[prompt != UNSCORED], most) for prompt in prompts]

    def answer(self, prompt: Ints, most: int = 1) -> Tokens:
        (opening,) = self.task.layout.opening(prompt[None], self.task.vocabulary)
        read = opening if self.kind == "rasp-l" else opening[1:]  # C-RASP has no `<bos>`
        word = self.encode([self._spellings[each] for each in read])
        written = self.continuation(word, most, self._spellings[self.task.vocabulary[EOS]])
        return tuple(map(self._token, written))

    def _outputs(self, words: Ints, targets: Ints) -> Values:
        """Past its last target a row is padding, which the program need not be able to read."""
        matters = np.logical_or.accumulate(targets[:, ::-1] != UNSCORED, axis=1)[:, ::-1]
        used = np.unique(words[matters])
        numbers = np.zeros(len(self._spellings), np.int64)
        numbers[used] = self.encode([self._spellings[each] for each in used])
        return self.outputs(numbers[words])

    def _named(self, found: Values) -> str:
        if self.kind == "language":
            return ACCEPT if found[0] else REJECT
        if self.kind == "rasp-l":
            return self._token(str(found[0]))
        held = list(compress(self.predicted, found))
        is_one_token = len(held) == 1 and not isinstance(self.task.layout, Labels)
        return held[0] if is_one_token else "{" + ",".join(held) + "}"

    def _token(self, spelling: str) -> str:
        if spelling not in self._spellings:
            return f"<{spelling}>"
        return self.task.vocabulary.tokens[self._spellings.index(spelling)]
