"""A task's answers to any word, asked once each."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from lengthgen.automata.graph import Letters
from lengthgen.automata.moore import Output
from lengthgen.core.errors import LengthgenError
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.core.wording import shorten
from lengthgen.task.base import Task
from lengthgen.task.black_box.draws import Draws
from lengthgen.task.domain import Strings
from lengthgen.task.layout import UNSCORED, Examples, Labels
from lengthgen.task.sources.made_up import is_valid
from lengthgen.task.sources.python import PythonTask

_SHORT_LENGTHS, _DRAWS_AT_EACH = range(1, 41), 50
_LONG_LENGTHS, _LONG_DRAWS = (64, 128, 256, 512, 1_024), 6
_UNBOUNDED_FROM = 500
"""Tokens in a prompt. A sampler that stops short of this has, as a rule, run out of tokens."""
_LONGEST_MALFORMED = 8
_LONGEST_ANSWER = 100_000


class UnusableFunctionError(LengthgenError):
    """It is random, or it fails on a prompt of its own."""


class Function(ABC):
    """Words are over `alphabet`, the tokens that the task's prompts were seen to have.

    An answer is what the model writes, or the label at the last token. None marks a word that is no
    input.
    """

    def __init__(self, task: Task, *, knows_inputs: bool) -> None:
        self.task = task
        self.known: dict[Letters, Output | None] = {}
        self._long_lengths: list[int] = []
        short, long = self._drawn()
        numbers = sorted({token for prompt in (*short, *long) for token in prompt})
        self.alphabet = Vocabulary(task.vocabulary.decode(numbers), limit=len(numbers))
        self._numbers, place = numbers, {token: n for n, token in enumerate(numbers)}
        short, long = ([tuple(map(place.__getitem__, p)) for p in part] for part in (short, long))
        each = isinstance(task.layout, Labels) and task.layout.every_prefix
        self.draws = Draws(self.alphabet, short, long, binding=not knows_inputs, every_prefix=each)
        self.is_finite = task.longest is not None or max(map(len, [(), *long])) < _UNBOUNDED_FROM
        self._require_usable([*short, *long])

    def __call__(self, words: Sequence[Letters]) -> list[Output | None]:
        if new := [word for word in dict.fromkeys(words) if word not in self.known]:
            grammar = self.draws.grammar
            asked = [word for word in new if grammar is None or grammar(word) is not None]
            self.known |= dict.fromkeys(new) | dict(zip(asked, self._answers(asked), strict=True))
        return [self.known[word] for word in words]

    def first_tokens(self, words: Sequence[Letters]) -> list[Output | None]:
        """Whatever rules out a program for these rules out one for the whole answers."""
        return [answer and answer[:1] for answer in self(words)]

    @property
    def has_bounded_answers(self) -> bool:
        def longest(words: Sequence[Letters]) -> int:
            return max((len(answer or ()) for answer in self(words)), default=0)

        return longest(self.draws.long) <= longest(self.draws.short)

    def long_examples(self) -> Iterator[Examples]:
        """Of the task's own, at the greatest lengths that were drawn."""
        rng = generator(Stream.CHECK, 1)
        for length in self._long_lengths[-_LONG_DRAWS:]:
            yield self.task.draw(length, 2, rng, range(length, length + 1))

    def spell(self, word: Letters) -> str:
        return shorten(self.alphabet.spell(word[:60]))

    @abstractmethod
    def _answers(self, words: Sequence[Letters]) -> list[Output | None]: ...

    @abstractmethod
    def _prompts(self, length: int, count: int, rng: np.random.Generator) -> list[Letters]: ...

    def _require_usable(self, drawn: Sequence[Letters]) -> None:
        """Raise unless these prompts of the task's own have answers that stay the same."""
        return

    def _drawn(self) -> tuple[list[Letters], list[Letters]]:
        rng = generator(Stream.CHECK)
        short: list[Letters] = []
        long: list[Letters] = []
        length = 0
        try:
            for length in _SHORT_LENGTHS:
                short += self._prompts(length, _DRAWS_AT_EACH, rng)
            for start in _LONG_LENGTHS:
                if max(map(len, [(), *short, *long])) < 2 * _UNBOUNDED_FROM:
                    for length in range(start, start + _LONG_DRAWS):
                        if prompts := self._prompts(length, 1, rng):
                            long += prompts
                            self._long_lengths.append(length)
        except LengthgenError:  # a sampler may run out of tokens
            if not short or length <= self.task.train_length:
                raise
        return short, long


class _InPython(Function):
    task: PythonTask

    def __init__(self, task: PythonTask) -> None:
        self._shortest_refused = np.inf
        self._names = {value: name for name, value in task.token_values.items()}
        self._fault = ""
        super().__init__(task, knows_inputs=task.definition.valid is not None)

    def _prompts(self, length: int, count: int, rng: np.random.Generator) -> list[Letters]:
        return [tuple(self.task.draw_prompt(length, rng)) for _ in range(count)]

    def _require_usable(self, drawn: Sequence[Letters]) -> None:
        for word, answer in zip(drawn, self(drawn), strict=True):
            if self._answer(word) != answer:
                raise UnusableFunctionError(f"it gave two answers to `{self.spell(word)}`")
            if answer is None:
                raise self._unusable(word)

    def _answers(self, words: Sequence[Letters]) -> list[Output | None]:
        return list(map(self._answer, words))

    def _answer(self, word: Letters) -> Output | None:
        task, self._fault = self.task, "has no answer"
        numbers = list(map(self._numbers.__getitem__, word))
        if task.definition.valid and not is_valid(task, numbers):
            return None
        assert task.answerer
        try:
            found = task.answerer(task.as_defined(numbers))
            if found is None:
                return None
            answer = tuple(map(self._names.__getitem__, islice(found, _LONGEST_ANSWER)))
        except Exception as error:
            # A function may take a prompt apart, and raise if it is malformed. But then it does so
            # on short ones too.
            self._fault = f"raised `{shorten(repr(error))}`"
            if word:
                self._shortest_refused = min(self._shortest_refused, len(word))
                if task.definition.valid or self._shortest_refused > _LONGEST_MALFORMED:
                    raise self._unusable(word) from error
            return None
        return (answer[-1:] or None) if task.definition.labels else answer

    def _unusable(self, word: Letters) -> UnusableFunctionError:
        prompt = f"`{self.spell(word)}`, a prompt of {len(word):,} tokens"
        return UnusableFunctionError(f"it {self._fault} on {prompt}")


class _OfStrings(Function):
    def __init__(self, task: Task, domain: Strings) -> None:
        self._domain = domain
        super().__init__(task, knows_inputs=True)

    def _prompts(self, length: int, count: int, rng: np.random.Generator) -> list[Letters]:
        among = range(length, length + 1)
        if length > (self.task.longest or length) or not self.task.mixture(among):
            return []
        rows = self.task.draw(length, count, rng, among).prompts
        return [tuple(row[row != UNSCORED].tolist()) for row in rows]

    def _answers(self, words: Sequence[Letters]) -> list[Output | None]:
        found: dict[Letters, Output] = dict(self._valid_answers(words))
        return list(map(found.get, words))

    def _valid_answers(self, words: Sequence[Letters]) -> Iterator[tuple[Letters, Output]]:
        by_length, numbers = defaultdict(list), np.array(self._numbers)
        for word in filter(None, words):
            by_length[len(word)].append(word)
        last = -1 if isinstance(self.task.layout, Labels) else 0
        for same in by_length.values():
            for word, case in zip(same, self._domain.cases(numbers[np.array(same)]), strict=True):
                if case:
                    yield word, self.task.vocabulary.decode(case.answer[last:])


@lru_cache(maxsize=2)
def function_of(task: Task) -> Function | None:
    """None unless the task can answer words that it did not draw."""
    if isinstance(task, PythonTask):
        return _InPython(task)
    domain = task.domain(task.train_length)
    return _OfStrings(task, domain) if isinstance(domain, Strings) else None
