"""A Python function from tokens to tokens as a predictor."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import islice, tee, zip_longest
from typing import Any, TypeAlias

import numpy as np

from lengthgen.core.errors import LengthgenError, require_between, warn
from lengthgen.core.user_code import blaming
from lengthgen.core.vocabulary import BOS, EOS, SEP, Floats, Ints
from lengthgen.core.wording import listing, shorten
from lengthgen.evaluation.predictor import Marks, Predictor, Questions, Tokens, writes_answers
from lengthgen.task.base import Task
from lengthgen.task.formats.language import ACCEPT, REJECT
from lengthgen.task.layout import UNSCORED
from lengthgen.task.sources.examples.rows import ACCEPTS
from lengthgen.turing.lines import MAX_TRACE_TOKENS, shown

Answering: TypeAlias = Callable[[list[Any]], object]

MAX_BATCH_SIZE = 1_000_000


class FunctionPredictor(Predictor):
    """It writes its whole answer, which is compared with the right one place by place."""

    teacher_forced = False

    def __init__(self, function: Answering, task: Task, batch_size: int | None) -> None:
        super().__init__(task)
        if batch_size is not None:
            require_between("the batch size", batch_size, 1, MAX_BATCH_SIZE)
        self._function, self._batch_size, self.rows_at_once = function, batch_size, batch_size or 1
        self._end = (EOS,) if writes_answers(task) else ()
        symbols = set(task.vocabulary.tokens) - {BOS, SEP, EOS}
        self._spaces_are_optional = all(len(each) == 1 for each in symbols)
        self._is_language = {ACCEPT, REJECT} <= symbols
        self._in_answers = set(self._end)
        self._replies = self._odd_replies = 0
        self._odd_token = ""

    def prepare(self, pieces: Iterable[Questions]) -> None:
        for questions in pieces:
            self._in_answers.update(self._names(np.unique(questions.examples.answers)))

    def answer(self, prompt: Ints) -> Tokens:
        if self._end:
            self._in_answers.update(self.task.vocabulary.tokens)
        return next(self._answers([prompt]))

    def mark(self, questions: Questions) -> Marks:
        return next(self.mark_each([questions]))[1]

    def mark_each(self, pieces: Iterable[Questions]) -> Iterator[tuple[Questions, Marks]]:
        """A batch is filled from several lengths."""
        pieces, ahead = tee(pieces)
        answers = self._answers(prompt for each in ahead for prompt in each.examples.prompts)
        for questions in pieces:
            said = list(islice(answers, len(questions)))
            wrong = []
            for given, right in zip(said, self._right(questions), strict=True):
                wrong += [a != b for a, b in zip_longest(right, given[: len(right)])]
                wrong[-1] |= len(given) != len(right)
            yield questions, Marks(questions.spread(wrong), said.__getitem__)

    def margins(self, questions: Questions) -> Floats:
        answers = list(self._right(questions))
        self._in_answers.update(*answers)
        pairs = zip(self._answers(questions.examples.prompts), answers, strict=True)
        return np.array([1.0 if given == right else -1.0 for given, right in pairs])

    def notes(self) -> list[str]:
        notes = [
            "The function was given each input as a list of tokens. Token accuracy compares what "
            "it returned with the right answer, place by place."
        ]
        if self._odd_replies > self._replies / 2:
            notes.append(
                f"{self._odd_replies:,} of the function's {self._replies:,} answers have a token "
                f"that no right answer has, such as `{shorten(self._odd_token)}`. The right ones "
                f"are made of `{listing(sorted(self._in_answers - {EOS}))}`."
            )
            warn(notes[-1], "`lengthgen sample` shows how this task spells its answers")
        return notes

    def _names(self, numbers: Ints) -> Tokens:
        return self.task.vocabulary.decode(numbers[numbers != UNSCORED].tolist())

    def _right(self, questions: Questions) -> Iterator[Tokens]:
        return (self._names(each) + self._end for each in questions.examples.answers)

    def _answers(self, prompts: Iterable[Ints]) -> Iterator[Tokens]:
        named = map(self._names, prompts)
        while batch := list(islice(named, self._batch_size or 1)):
            for said in self._called(batch):
                self._replies += 1
                if odd := next((each for each in said if each not in self._in_answers), None):
                    self._odd_replies, self._odd_token = self._odd_replies + 1, odd
                yield said + self._end

    def _called(self, prompts: Sequence[Tokens]) -> list[Tokens]:
        values = self.task.token_values
        inputs = [[values.get(each, each) for each in prompt] for prompt in prompts]
        if self._batch_size is None:
            with blaming(self._function, f"answering `{shown(prompts[0][:60])}`"):
                return [self._tokens_in(self._function(inputs[0]))]
        with blaming(self._function, f"answering a batch of {len(inputs):,}"):
            returned = _plain(self._function(inputs))
            is_a_list = isinstance(returned, Iterable) and not isinstance(returned, str | Mapping)
            answers = list(islice(returned, len(inputs) + 1)) if is_a_list else []
            if len(answers) != len(inputs):
                raise LengthgenError(
                    f"the function returned {shorten(repr(returned))} for {len(inputs):,} inputs",
                    "with `--batch-size`, it returns a list with one answer for each input",
                )
            return list(map(self._tokens_in, answers))

    def _tokens_in(self, returned: object) -> Tokens:
        returned = _plain(returned)
        if isinstance(returned, bool):
            returned = [returned]
        elif isinstance(returned, str | int):
            pieces = str(returned).strip().removesuffix(EOS).split()
            returned = "".join(pieces) if self._spaces_are_optional else pieces
        if not isinstance(returned, Iterable) or isinstance(returned, bytes | Mapping | Set):
            raise LengthgenError(
                f"the function returned {shorten(repr(returned))}, not a list of tokens"
            )
        tokens = [self._token(_plain(each)) for each in islice(returned, MAX_TRACE_TOKENS + 1)]
        if len(tokens) > MAX_TRACE_TOKENS:
            raise LengthgenError(f"the function returned more than {MAX_TRACE_TOKENS:,} tokens")
        return tuple(tokens[:-1] if tokens[-1:] == [EOS] else tokens)

    def _token(self, value: object) -> str:
        if isinstance(value, str | int):
            token = str(value)
            if self._is_language and token.lower() in ACCEPTS and token not in self._in_answers:
                return ACCEPT if ACCEPTS[token.lower()] else REJECT
            if not isinstance(value, bool) or token in self.task.vocabulary:
                return token
        raise LengthgenError(
            f"the function returned {shorten(repr(value))} as a token",
            f"tokens are strings or ints, as `lengthgen sample` shows for `{self.task.name}`",
        )


def _plain(value: object) -> Any:
    """Arrays and tensors as Python's own values."""
    return value.tolist() if hasattr(value, "tolist") else value
