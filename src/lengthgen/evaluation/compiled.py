"""A compiled model as a predictor. Its results have the form of its program's."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from lengthgen.compiler.compiled import Compiled
from lengthgen.core.errors import LengthgenError, located, require_between
from lengthgen.core.vocabulary import Ints, Vocabulary, Word
from lengthgen.core.wording import listing
from lengthgen.evaluation.batching import batches
from lengthgen.evaluation.crasp import MAX_GENERATED
from lengthgen.evaluation.predictor import Words
from lengthgen.evaluation.program import ProgramPredictor
from lengthgen.evaluation.raspl import number_of, numbers_of
from lengthgen.evaluation.stored import stored_task
from lengthgen.model.device import repeatable
from lengthgen.results.records import WordResult
from lengthgen.results.settings import NO_POSITIONS
from lengthgen.task.base import Task
from lengthgen.task.layout import Labels


class CompiledPredictor(ProgramPredictor):
    arch = "transformer"

    def __init__(self, compiled: Compiled, task: Task | None, inputs: str | None) -> None:
        """Without a task, it is asked these inputs of its own."""
        super().__init__(task)
        self._compiled, self._inputs, config = compiled, inputs, compiled.config
        self.kind = compiled.interface.kind
        self.predicted = config.outputs if self.kind == "next-token" else ()
        self.pe = "learned" if config.pe != NO_POSITIONS or config.log_scaling else "none"

    @property
    def task(self) -> Task:
        if self._task is None:
            if self._compiled.interface.task is None:
                raise LengthgenError(
                    "this model was compiled from a program that defines no task",
                    "name one to score it on, with `--task`",
                )
            self._task = stored_task(self._compiled.interface.task).with_inputs(self._inputs)
        return self._task

    @cached_property
    def codes(self) -> Ints:
        """Another task may number the same tokens differently."""
        spec, tokens = self._compiled.interface.task, self.task.vocabulary.tokens
        own = stored_task(spec) if spec and spec.kind != "python" else self.task
        known = own if all(each in own.vocabulary for each in tokens) else self.task
        return known.token_codes[known.vocabulary.encode(tokens)]

    def encode(self, tokens: Sequence[str]) -> Ints:
        return self._compiled.encode(tokens_of(self._compiled, tokens))

    def outputs(self, words: Ints) -> Ints:
        return self._compiled.answers(words)

    def continuation(self, prompt: Ints, most: int, stop: str | None) -> Sequence[str]:
        most = min(most, self._compiled.config.context - len(prompt))
        return self._compiled.continuations(prompt[None], most, stop)[0]

    def require_length(self, length: int) -> None:
        with located(f"length {length}"):
            self._compiled.model.require_positions(self._positions(length))

    def longest_usable(self, most: int) -> int:
        context = self._compiled.config.context
        return next((n for n in range(most, 1, -1) if self._positions(n) <= context), 1)

    def _positions(self, length: int) -> int:
        """C-RASP has the start token in place of `<bos>`, and no markers after a word."""
        if self.kind == "rasp-l":
            return 1 + self.task.input_size(length)
        if isinstance(self.task.layout, Labels):
            return 1 + self.task.prompt_size(length)
        return self.task.input_size(length)

    def computing(self) -> AbstractContextManager[None]:
        return repeatable(self._compiled.model.device, 1)

    def run(
        self, words: Words, *, trace: bool, generate: int | None, stop: int | str | None
    ) -> list[WordResult]:
        if trace:
            return super().run(words, trace=trace, generate=generate, stop=stop)  # which refuses
        compiled, tokens, encoded = self._compiled, [], []
        for place, word in words:
            with located(place):
                tokens.append(tokens_of(compiled, word))
                encoded.append(compiled.encode(tokens[-1]))
                compiled.model.require_positions(len(tokens[-1]) + 1)

        results = {}
        for indices, batch in batches(encoded, compiled.config.width, int):
            answers = self._answers(batch)
            more = [{}] * len(batch) if generate is None else self._generated(batch, generate, stop)
            for index, own, written in zip(indices, answers, more, strict=True):
                word = tuple(tokens[index])
                results[index] = WordResult.model_construct(word=word, **own, **written)
        return [results[index] for index in range(len(words))]

    def _answers(self, batch: Ints) -> list[dict[str, Any]]:
        if self.kind == "language":
            last = self._compiled.answers(batch, np.array([batch.shape[1]]))
            return [{"accepted": bool(each)} for each in last.ravel()]
        found = self.outputs(batch)[:, 1:]
        if self.kind != "next-token":
            return [{"output": tuple(row)} for row in found[..., 0].tolist()]
        held = ((tuple(compress(self.predicted, at)) for at in row) for row in found.tolist())
        return [{"output": tuple(row)} for row in held]

    def _generated(self, prompts: Ints, most: int, stop: int | str | None) -> list[dict[str, Any]]:
        require_between("the number of tokens to generate", most, 1, MAX_GENERATED)
        is_raspl = self.kind == "rasp-l"
        if not is_raspl and self.kind != "next-token":
            raise LengthgenError("only a program with `NEXT` rules can generate")
        if is_raspl and not prompts.shape[1]:
            raise LengthgenError("generating takes a prompt of at least one token")
        last = None if stop is None else str(number_of(stop) if is_raspl else stop)
        room = min(most, self._compiled.config.context - prompts.shape[1])
        results = []
        for tokens in self._compiled.continuations(prompts, room, last):
            goes_on = len(tokens) < most and tokens[-1:] != [last]
            if is_raspl and goes_on:
                _require_readable(self._compiled, tokens, "the model wrote")
            generated = tuple(map(int, tokens) if is_raspl else tokens)
            cut_off = goes_on and len(tokens) == room
            results.append({"generated": generated, "cut_off": cut_off or None})
        return results


def tokens_of(compiled: Compiled, word: Word) -> Sequence[str]:
    if (tested := compiled.interface.tested_letters) is not None:
        return Vocabulary(tested).split(word, allow_foreign=True)
    if compiled.interface.kind != "rasp-l":
        return compiled.letters.split(word)
    tokens = list(map(str, numbers_of(word)))
    _require_readable(compiled, tokens, "the word has")
    return tokens


def _require_readable(compiled: Compiled, tokens: Sequence[str], where: str) -> None:
    for token in tokens:
        if token not in compiled.letters:
            raise LengthgenError(
                f"{where} {token}, and the weights read only {listing(compiled.letters.tokens)}",
                "compile again with wider `--values`",
            )
