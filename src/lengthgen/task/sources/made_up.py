"""Prompts of a `CustomTask` that its sampler did not draw.

Only the task's `valid` can admit one: `answer` may well return something for a prompt that is no
part of the task.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise, product
from typing import TYPE_CHECKING

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.user_code import blaming, error_at
from lengthgen.core.vocabulary import Ints
from lengthgen.task.domain import Case, Numbers, OneByOne
from lengthgen.task.hard_inputs import with_patterns
from lengthgen.task.layout import Examples, padded
from lengthgen.task.sources.probing import SamplerFailedError, spaced

if TYPE_CHECKING:
    from lengthgen.task.sources.python import PythonTask

_SHORT_LENGTHS = 12
_SPREAD_LENGTHS = 24
_TOKENS_PER_LENGTH = 2_000
_LEAST_DRAWS = 4
_MOST_PROMPTS = 20_000


def is_valid(task: "PythonTask", prompt: Sequence[int]) -> bool:
    """A test that takes a prompt apart may raise on a malformed one, which turns it down."""
    with suppress(Exception):
        return bool(task.definition.valid and task.definition.valid(task.as_defined(prompt)))
    return False


def require_valid(task: "PythonTask", prompt: Sequence[int], length: int) -> None:
    """For a prompt that the sampler drew at this length."""
    valid, shown = task.definition.valid, task.shown(prompt)
    with blaming(valid, f"testing `{shown}`"):
        if valid and not valid(task.as_defined(prompt)):
            raise LengthgenError(f"`valid` turns down `{shown}`, which the task's sampler drew")
    if task.definition.length and (found := _declared_length(task, prompt)) != length:
        raise error_at(
            task.definition.length,
            f"`length` returned {found} for `{shown}`, which was drawn at length {length}",
        )


def _declared_length(task: "PythonTask", prompt: Sequence[int]) -> int:
    assert task.definition.length
    with blaming(task.definition.length, f"measuring `{task.shown(prompt)}`"):
        return int(task.definition.length(task.as_defined(prompt)))


def answer_if_valid(task: "PythonTask", prompt: Sequence[int]) -> list[int] | None:
    return task.answer_to(prompt) if is_valid(task, prompt) else None


def answered(task: "PythonTask", prompts: Iterable[Sequence[int]]) -> Examples | None:
    """The valid ones among prompts of one size, with their answers."""
    pairs = ((prompt, answer_if_valid(task, prompt)) for prompt in prompts)
    kept = [(prompt, answer) for prompt, answer in pairs if answer is not None]
    return Examples(*map(padded, zip(*kept, strict=True))) if kept else None


def patterned_examples(
    task: "PythonTask", prompts: Sequence[list[int]], rng: np.random.Generator
) -> Iterator[tuple[int, list[int], list[int]]]:
    """Valid patterns of the tokens of these prompts: the row that each replaces, and its answer."""
    if len(set(map(len, prompts))) != 1:  # then a size may not tell the length
        return
    drawn = np.array(prompts, np.int64)
    changed = with_patterns(drawn, np.unique(drawn), rng)
    for row in np.flatnonzero((changed != drawn).any(axis=1)).tolist():
        if (answer := answer_if_valid(task, prompt := changed[row].tolist())) is not None:
            yield row, prompt, answer


def _drawn(task: "PythonTask", length: int) -> list[list[int]]:
    rng, tokens = generator(Stream.CHECK, length), 0
    prompts: list[list[int]] = []
    with suppress(SamplerFailedError):
        while tokens < _TOKENS_PER_LENGTH or len(prompts) < _LEAST_DRAWS:
            prompts.append(task.draw_prompt(length, rng))
            tokens += max(2, len(prompts[-1]))
    return prompts


def short_examples(task: "PythonTask") -> Iterator[tuple[int, Examples]]:
    """By size and then in order: all the valid prompts, or without `valid` many drawn ones."""
    drawn = {tuple(each) for n in range(1, _SHORT_LENGTHS + 1) for each in _drawn(task, n)}
    tokens, budget = sorted({token for prompt in drawn for token in prompt}), _MOST_PROMPTS
    for size in sorted(set(map(len, drawn))):
        if task.definition.valid:
            budget -= len(tokens) ** size
            if budget < 0:
                return
            if examples := answered(task, product(tokens, repeat=size)):
                yield size, examples
        else:
            prompts = sorted(each for each in drawn if len(each) == size)
            yield (
                size,
                Examples(padded(prompts), padded([task.answer_to(p) or [] for p in prompts])),
            )


class ValidPrompts(OneByOne):
    """Those that `valid` accepts, over the tokens that the sampler draws."""

    def __init__(self, task: "PythonTask", longest: int) -> None:
        self._task, self._lengths = task, range(1, longest + 1)
        self._sizes_at = cache(self._find_sizes)
        lengths = sorted({*self._lengths[:_SHORT_LENGTHS], *spaced(longest, _SPREAD_LENGTHS)})
        tokens: set[int] = set()
        for length in lengths:
            prompts = _drawn(task, length)
            tokens.update(*prompts)
            for prompt in prompts[:_LEAST_DRAWS]:
                require_valid(task, prompt, length)
        self._tokens = np.array(sorted(tokens))
        super().__init__(len(tokens))
        if task.definition.length is None:
            self._require_telling_sizes(lengths)

    def _find_sizes(self, length: int) -> range:
        sizes = set(map(len, _drawn(self._task, length)))
        return range(min(sizes, default=0), max(sizes, default=-1) + 1)

    def _require_telling_sizes(self, lengths: Sequence[int]) -> None:
        sizes = list(filter(None, map(self._sizes_at, lengths)))
        if any(len(each) > 1 for each in sizes) or any(a[0] >= b[0] for a, b in pairwise(sizes)):
            raise error_at(
                self._task.definition.valid,
                "the size of a prompt does not tell its length, so `valid` is not enough",
                "give the task `length`, a function from a valid prompt to its length",
            )

    def _length_of(self, prompt: Sequence[int]) -> int | None:
        if self._task.definition.length:
            return _declared_length(self._task, prompt)

        def is_as_large(length: int) -> bool:
            return not (sizes := self._sizes_at(length)) or sizes[0] >= len(prompt)

        length = 1 + bisect_left(self._lengths, True, key=is_as_large)
        return length if length in self._lengths and len(prompt) in self._sizes_at(length) else None

    def case(self, word: Ints) -> Case | None:
        prompt = self._tokens[word].tolist()
        if not is_valid(self._task, prompt) or (length := self._length_of(prompt)) is None:
            return None
        answer = self._task.answer_to(prompt)
        return None if answer is None else Case(length, tuple(prompt), tuple(answer))

    def word_of(self, prompt: Numbers) -> Ints:
        """A token too rare to have been met stands in as a neighbour."""
        return np.searchsorted(self._tokens, prompt).clip(max=len(self._tokens) - 1)

    def sizes(self, length: int) -> Sequence[int]:
        return self._sizes_at(length)
