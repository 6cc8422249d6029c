"""A user's own task, written in Python."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from lengthgen import raspl
from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.options import MAX_MODEL_LENGTH
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.user_code import LOADED, UserCode, blaming, load_code
from lengthgen.core.vocabulary import EOS
from lengthgen.core.wording import listing, shorten
from lengthgen.raspl.graph import VALUE_LIMIT
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.claims import Claim, Open, SolvedInRaspl
from lengthgen.task.layout import Continuation, Examples, padded
from lengthgen.task.sources.probing import identified, sampled, spaced
from lengthgen.turing.program import Token, checked_tokens

_MAX_RETURNED = 1_000_000
_SIZING_EXAMPLES = 3_000
_SIZING_MARGIN = 1.25


@dataclass(frozen=True, kw_only=True)
class CustomTask:
    """A task of your own. The model sees `<bos> prompt <sep> answer <eos>`.

    Parameters
    ----------
    tokens:
        Every token of prompts and answers. A program sees them as they are if all are ints, and
        otherwise by their place in this list.
    sample:
        From a length and a NumPy `Generator`, its only source of randomness, to a prompt.
    answer:
        From a prompt to its answer, or to None if the prompt is not part of the task.
    program:
        A RASP-L function that predicts each token of the answer, and then `EOS`.
    train_length:
        The longest training input, unless a command says otherwise.
    separator:
        Whether `<sep>` stands between the prompt and the answer.
    """

    tokens: Iterable[Token]
    sample: Callable[[int, np.random.Generator], Iterable[Token]]
    answer: Callable[[list[Any]], Iterable[Token] | None]
    program: Callable[[Any], Any] | None = None
    train_length: int = 20
    separator: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "tokens", checked_tokens(self.tokens))
        require_between("`train_length`", self.train_length, 1, MAX_MODEL_LENGTH - 1)
        for name in ("sample", "answer", "program")[: 3 if self.program else 2]:
            if not callable(getattr(self, name)):
                raise LengthgenError(f"`{name}` must be a function")


class PythonTask(Task):
    usual_pe = "learned"

    def __init__(
        self, spec: TaskSpec, definition: CustomTask, code: UserCode | None = None
    ) -> None:
        self.code = code or LOADED.get(id(definition)) or load_code(definition, name=spec.name)
        self.definition = definition
        self._tokens = list(definition.tokens)
        self._numbers = {token: number for number, token in enumerate(self._tokens)}
        names = [str(token) for token in self._tokens]
        super().__init__(
            spec,
            name=spec.name,
            description=f"A task defined in Python, over the tokens {listing(names)}.",
            letters=names,
            answer_tokens=[EOS],
            layout=Continuation(definition.separator),
        )
        self.train_length = definition.train_length
        self.raspl_program = definition.program
        numbers = [int(token) for token in self._tokens if not isinstance(token, str)]
        if len(numbers) < len(names):
            numbers = list(range(len(names)))
        reserved = {raspl.BOS, raspl.EOS, raspl.SEP}
        if definition.program and any(n in reserved or abs(n) >= VALUE_LIMIT for n in numbers):
            raise LengthgenError(
                "a program's tokens must be below 2^31, and not -1, -2 or -3, which are the markers"
            )
        self.raspl_codes = dict(zip(names, numbers, strict=True))
        self._sizes = cache(self._estimate_sizes)
        self.spec = identified(self, self.code)

    def has_length(self, length: int) -> bool:
        return length > 0

    def draw(self, length: int, count: int, rng: np.random.Generator, among: range) -> Examples:
        sample = self.definition.sample
        prompts, answers = [], []
        for _ in range(count):
            prompt = sampled(sample, length, rng)
            with blaming(sample, f"sampling at length {length}"):
                prompts.append(self._encode(prompt, "`sample`"))
            answers.append(self.answer_to(prompts[-1]))
        for prompt, answer in zip(prompts, answers, strict=True):
            if answer is None:
                raise LengthgenError(
                    f"`answer` returned None for `{shorten(self.alphabet.spell(prompt))}`, "
                    "which `sample` drew"
                )
        return Examples(padded(prompts), padded([each or [] for each in answers]))

    def answer_to(self, prompt: Sequence[int]) -> list[int] | None:
        answer = self.definition.answer
        with blaming(answer, f"answering `{shorten(self.alphabet.spell(prompt[:60]))}`"):
            found = answer([self._tokens[number] for number in prompt])
            return None if found is None else self._encode(found, "`answer`")

    def _encode(self, tokens: Any, source: str) -> list[int]:
        is_one_token = isinstance(tokens, str) and len(tokens) > 1 and tokens in self._numbers
        if is_one_token or not isinstance(tokens, Iterable):
            raise LengthgenError(
                f"{source} must return a list of tokens, not {shorten(repr(tokens))}"
            )
        listed = list(islice(tokens, _MAX_RETURNED + 1))
        if len(listed) > _MAX_RETURNED:
            raise LengthgenError(f"{source} returned more than {_MAX_RETURNED:,} tokens")
        try:
            return [self._numbers[token] for token in listed]
        except KeyError as error:
            raise LengthgenError(
                f"{source} returned {shorten(repr(error.args[0]))}, which is not among the tokens",
                "add it to `tokens`",
            ) from None

    def _estimate_sizes(self, length: int) -> tuple[int, int]:
        """The longest prompt and answer. If they vary, an estimate with room to spare."""
        rng = generator(Stream.CHECK, length)
        lengths = spaced(max(1, length))
        drawn = [self.draw(n, _SIZING_EXAMPLES // len(lengths), rng, range(0)) for n in lengths]
        prompt, answer = (
            math.ceil(max(p.shape[1] * (_SIZING_MARGIN if (p < 0).any() else 1) for p in parts))
            for parts in zip(*drawn, strict=True)
        )
        return prompt, answer

    def require_testable(self, lengths: range) -> None:
        self.draw(lengths[-1], 1, generator(Stream.CHECK), lengths)

    def prompt_size(self, length: int) -> int:
        return self._sizes(length)[0]

    def longest_answer(self, length: int) -> int:
        return self._sizes(length)[1]

    def claim(self, *, positions: bool) -> Claim:
        if self.raspl_program is None:
            return Open("The task has no program. Give it one in RASP-L to get a verdict.")
        return SolvedInRaspl(self.raspl_program)
