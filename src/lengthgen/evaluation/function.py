"""A Python function from tokens to tokens, as a model to score."""

from collections.abc import Callable, Iterable, Mapping, Set
from itertools import islice, zip_longest
from typing import Any, TypeAlias

from lengthgen.core.errors import LengthgenError
from lengthgen.core.user_code import blaming
from lengthgen.core.vocabulary import BOS, EOS, SEP
from lengthgen.core.wording import listing, shorten
from lengthgen.evaluation.foreign import Question, Reply
from lengthgen.task.base import Task
from lengthgen.task.formats.language import ACCEPT, REJECT
from lengthgen.task.sources.examples.rows import ACCEPTS
from lengthgen.task.sources.python import PythonTask
from lengthgen.task.sources.stepped import SteppedTask
from lengthgen.turing.lines import MAX_TRACE_TOKENS, shown

Answering: TypeAlias = Callable[[list[Any]], object]


class FunctionModel:
    writes_in_full = True

    def __init__(self, function: Answering, task: Task) -> None:
        self._function, self._task = function, task
        own = task.definition.tokens if isinstance(task, PythonTask | SteppedTask) else ()
        self._as_defined = {str(token): token for token in own}
        symbols = set(task.vocabulary.tokens) - {BOS, SEP, EOS}
        self._spaces_are_optional = all(len(each) == 1 for each in symbols)
        self._is_language = {ACCEPT, REJECT} <= symbols
        self._in_answers: set[str] = set()
        self._replies = self._odd_replies = 0
        self._odd_token = ""

    def prepare(self, questions: Iterable[Question]) -> None:
        for question in questions:
            self._in_answers.update(question.example.answer)

    def reply(self, question: Question) -> Reply:
        prompt, answer = question.example.prompt, question.example.answer
        with blaming(self._function, f"answering `{shown(prompt[:60])}`"):
            returned = self._function([self._as_defined.get(each, each) for each in prompt])
            written = self._tokens_in(returned)
        self._replies += 1
        if odd := next((each for each in written if each not in self._in_answers), None):
            self._odd_replies += 1
            self._odd_token = odd
        pairs = zip_longest([*answer, None], written[: len(answer) + 1])
        marks = [right == given for right, given in pairs]
        marks[-1] = len(written) == len(answer)
        return Reply(written, marks)

    def doubt(self) -> str | None:
        """Whether a low score may come from how the answers are spelt."""
        if self._odd_replies <= self._replies / 2:
            return None
        return (
            f"{self._odd_replies:,} of the function's {self._replies:,} answers have a token that "
            f"no right answer has, such as `{shorten(self._odd_token)}`. The right ones are made "
            f"of `{listing(sorted(self._in_answers))}`."
        )

    def notes(self) -> list[str]:
        asked = (
            "The function was given each input as a list of tokens. Token accuracy compares what "
            "it returned with the right answer, place by place."
        )
        return [asked, *filter(None, [self.doubt()])]

    def prompt(self, question: Question) -> None:
        return None

    def _tokens_in(self, returned: object) -> tuple[str, ...]:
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
            if not isinstance(value, bool) or token in self._task.vocabulary:
                return token
        raise LengthgenError(
            f"the function returned {shorten(repr(value))} as a token",
            f"tokens are strings or ints, as `lengthgen sample` shows for `{self._task.name}`",
        )


def _plain(value: object) -> object:
    """Arrays and tensors as Python's own values."""
    return value.tolist() if hasattr(value, "tolist") else value
