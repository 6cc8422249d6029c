"""Compares a RASP-L program with a task's own answers.

A program that predicts every token of the right answer, given the tokens before it, also generates
that answer. So one pass over each example is enough.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from lengthgen import raspl
from lengthgen.core.errors import LengthgenError
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import EOS, Ints
from lengthgen.raspl.engine import outputs
from lengthgen.raspl.graph import Graph
from lengthgen.raspl.stepper import continuation
from lengthgen.task.base import Task, token_codes
from lengthgen.task.layout import UNSCORED, Examples, padded
from lengthgen.task.sources.python import PythonTask, SamplerFailedError

_EXHAUSTIVE_PROMPTS = 20_000
_SHORT_LENGTHS = 12
_EXAMPLES_PER_LENGTH = 24
_LONGEST_TO_TRAINED = 10
_SHRINKING_CANDIDATES = 20_000


@dataclass(frozen=True)
class Agreement:
    checked_on: str
    task: Task
    drawn: Sequence[Examples]

    def holds_for(self, other: Graph) -> bool:
        """Whether another program is right on the same random examples."""
        return not any(len(wrong_rows(other, self.task, examples)) for examples in self.drawn)


@dataclass(frozen=True)
class Difference:
    prompt: Sequence[str]
    answer: Sequence[str]
    generated: Sequence[str]
    is_shortest: bool


def wrong_rows(graph: Graph, task: Task, examples: Examples) -> Ints:
    batch, codes = task.layout.batch(examples, task.vocabulary), token_codes(task)
    sizes = batch.sizes()
    wrong = np.zeros(len(sizes), bool)
    for size in np.unique(sizes):  # no padding, which a user's function might choke on
        tokens, targets = (part[sizes == size, :size] for part in batch)
        differs = outputs(graph, codes[tokens]) != codes[targets]
        wrong[sizes == size] = (differs & (targets != UNSCORED)).any(axis=1)
    return np.flatnonzero(wrong)


def compare(graph: Graph, task: Task, train_length: int) -> Agreement | Difference:
    by_length = dict(_random_examples(task, train_length))
    drawn = list(by_length.values())
    evidence = []
    covered = 0
    if isinstance(task, PythonTask):
        for covered, examples in _all_short_prompts(task, drawn):
            if len(wrong := wrong_rows(graph, task, examples)):
                return _difference(graph, task, examples, wrong[0], is_shortest=True)
            evidence = [
                f"all prompts of up to {covered} tokens that have the sampler's tokens and sizes"
            ]
    for examples in drawn:
        if len(wrong := wrong_rows(graph, task, examples)):
            example = Examples(*(part[wrong[:1]] for part in examples))
            if isinstance(task, PythonTask):
                example = _shrunk(graph, task, example)
            size = (example.prompts != UNSCORED).sum()
            return _difference(
                graph, task, example, 0, is_shortest=covered > 0 and size == covered + 1
            )
    count = len(drawn) * _EXAMPLES_PER_LENGTH
    evidence.append(f"{count} random examples of lengths {min(by_length)} to {max(by_length)}")
    return Agreement(" and on ".join(evidence), task, drawn)


def _random_examples(task: Task, train_length: int) -> Iterator[tuple[int, Examples]]:
    rng = generator(Stream.CHECK)
    among = range(1, _LONGEST_TO_TRAINED * train_length + 1)
    possible = list(filter(task.has_length, among))
    for length in sorted({*possible[:_SHORT_LENGTHS], *possible[:: -max(1, len(possible) // 12)]}):
        try:
            yield length, task.draw(length, _EXAMPLES_PER_LENGTH, rng, among)
        except SamplerFailedError:
            if length <= train_length:
                raise
            return


def _all_short_prompts(
    task: PythonTask, drawn: Sequence[Examples]
) -> Iterator[tuple[int, Examples]]:
    """Over the tokens, and at the sizes, that the sampler's prompts have."""
    tokens = sorted(
        {int(token) for each in drawn for token in np.unique(each.prompts)} - {UNSCORED}
    )
    budget = _EXHAUSTIVE_PROMPTS
    for size in sorted(_prompt_sizes(drawn)):
        budget -= len(tokens) ** size
        if budget < 0:
            return
        if examples := _answered(task, product(tokens, repeat=size)):
            yield size, examples


def _prompt_sizes(drawn: Sequence[Examples]) -> set[int]:
    return {int(size) for each in drawn for size in (each.prompts != UNSCORED).sum(axis=1)}


def _answered(task: PythonTask, prompts: Iterable[Sequence[int]]) -> Examples | None:
    """Made-up prompts need not be well formed, so one on which `answer` raises is left out."""
    pairs = []
    for prompt in prompts:
        with suppress(LengthgenError):
            if (answer := task.answer_to(prompt)) is not None:
                pairs.append((prompt, answer))
    return Examples(*map(padded, zip(*pairs, strict=True))) if pairs else None


def _shrunk(graph: Graph, task: PythonTask, example: Examples) -> Examples:
    """Cut pieces out of the prompt for as long as the program stays wrong."""
    prompt = example.prompts[example.prompts != UNSCORED].tolist()
    piece, budget = len(prompt) // 2, _SHRINKING_CANDIDATES
    while piece and budget > 0:
        starts = (
            range(0, len(prompt) - piece + 1, max(1, piece // 2)) if len(prompt) > piece else ()
        )
        budget -= len(starts)
        shorter = _answered(task, (prompt[:at] + prompt[at + piece :] for at in starts))
        if shorter and len(wrong := wrong_rows(graph, task, shorter)):
            example = Examples(*(part[wrong[:1]] for part in shorter))
            prompt = example.prompts[0].tolist()
        else:
            piece //= 2
    return example


def _difference(
    graph: Graph, task: Task, examples: Examples, row: int, *, is_shortest: bool
) -> Difference:
    prompt, answer = (part[row][part[row] != UNSCORED] for part in examples)
    codes = token_codes(task)
    opening = codes[task.layout.opening(prompt[None], task.vocabulary)[0]].tolist()
    names = dict(zip(codes.tolist(), task.vocabulary.tokens, strict=True))
    generated = []
    for code in islice(continuation(graph, opening), len(answer) + 1):
        generated.append(names.get(code, f"<{code}>"))
        if code == raspl.EOS or code not in names:
            break
    decode = task.vocabulary.decode
    return Difference(decode(prompt), (*decode(answer), EOS), generated, is_shortest)
