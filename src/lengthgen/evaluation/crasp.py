"""A C-RASP program as a predictor."""

from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np

from lengthgen.core.errors import LengthgenError, located, require_between
from lengthgen.core.vocabulary import Ints
from lengthgen.crasp import Program
from lengthgen.crasp.interpreter import Values, evaluate, outputs
from lengthgen.evaluation.batching import batches, require_traceable
from lengthgen.evaluation.predictor import Words
from lengthgen.evaluation.program import ProgramPredictor
from lengthgen.results.records import Value, WordResult
from lengthgen.task.base import Task

MAX_GENERATED = 10_000


class CraspPredictor(ProgramPredictor):
    def __init__(self, program: Program, task: Task | None) -> None:
        super().__init__(task)
        self.kind, self.predicted = program.kind, program.predicted
        self._program, self._is_open = program, not program.declares_alphabet

    def encode(self, tokens: Sequence[str]) -> Ints:
        return self._program.alphabet.encode(tokens, allow_foreign=self._is_open)

    def outputs(self, words: Ints) -> Values:
        return outputs(self._program, words)

    def continuation(self, prompt: Ints, most: int, stop: str | None) -> Sequence[str]:
        """Each time the first token whose rule holds, until none does."""
        written: list[str] = []
        while len(written) < most:
            token = next(compress(self.predicted, self.outputs(prompt[None])[0, -1]), None)
            if token is None:
                break
            written.append(token)
            if token == stop or not (self._is_open or token in self._program.alphabet):
                break
            prompt = np.append(prompt, self.encode([token]))
        return written

    def run(
        self, words: Words, *, trace: bool, generate: int | None, stop: int | str | None
    ) -> list[WordResult]:
        program, tokens, encoded = self._program, [], []
        for place, word in words:
            with located(place):
                tokens.append(program.alphabet.split(word, allow_foreign=self._is_open))
                encoded.append(self.encode(tokens[-1]))
        if trace:
            require_traceable(len(program.rules), encoded)
        if generate is not None:
            if self.kind != "next-token":
                raise LengthgenError("only a program with `NEXT` rules can generate")
            require_between("the number of tokens to generate", generate, 1, MAX_GENERATED)

        results = {}
        # Padding is harmless, since no rule looks ahead.
        for indices, batch in batches(encoded, len(program.steps), int.bit_length):
            values = evaluate(program, batch, program.rules if trace else program.outputs)
            for row, index in enumerate(indices):
                own = {name: each[row, : len(tokens[index]) + 1] for name, each in values.items()}
                results[index] = _result(program, tokens[index], own, trace=trace)
                if generate is not None:
                    last = None if stop is None else str(stop)
                    written = tuple(self.continuation(encoded[index], generate, last))
                    results[index] = results[index].model_copy(update={"generated": written})
        return [results[index] for index in range(len(words))]


def _result(
    program: Program, word: Sequence[str], values: Mapping[str, Values], *, trace: bool
) -> WordResult:
    accepted: bool | None = None
    output: tuple[Value, ...] | None = None
    match program.kind:
        case "language":
            accepted = bool(values[program.outputs[0]][-1])
        case "count":
            output = tuple(values[program.outputs[0]][1:].tolist())
        case "next-token":
            held = np.stack([values[name][1:] for name in program.outputs], axis=1).tolist()
            output = tuple(tuple(compress(program.predicted, row)) for row in held)
    table = {name: tuple(each[1:].tolist()) for name, each in values.items()} if trace else None
    # Validating a million tokens would take longer than running the program on them.
    return WordResult.model_construct(
        word=tuple(word), accepted=accepted, output=output, trace=table
    )
