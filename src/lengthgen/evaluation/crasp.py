"""A C-RASP program's results on words."""

from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np

from lengthgen.core.errors import LengthgenError, located, require_between
from lengthgen.core.vocabulary import Word
from lengthgen.crasp import Program
from lengthgen.crasp.interpreter import Values, evaluate, outputs
from lengthgen.evaluation.batching import batches, require_traceable
from lengthgen.results.records import Value, WordResult

MAX_GENERATED = 10_000


def run_crasp(
    program: Program,
    words: Sequence[tuple[str, Word]],
    *,
    trace: bool,
    generate: int | None,
    stop: int | str | None,
) -> list[WordResult]:
    alphabet, is_open = program.alphabet, not program.declares_alphabet
    tokens, encoded = [], []
    for place, word in words:
        with located(place):
            tokens.append(alphabet.split(word, allow_foreign=is_open))
            encoded.append(alphabet.encode(tokens[-1], allow_foreign=is_open))
    require_traceable(len(program.rules) * trace, encoded)

    results = {}
    # Padding is harmless, since no rule looks ahead.
    for indices, batch in batches(encoded, len(program.steps), int.bit_length):
        values = evaluate(program, batch, program.rules if trace else program.outputs)
        for row, index in enumerate(indices):
            own = {name: each[row, : len(tokens[index]) + 1] for name, each in values.items()}
            results[index] = _result(program, tokens[index], own, trace=trace)
            if generate is not None:
                generated = _generated(program, tokens[index], generate, stop)
                results[index] = results[index].model_copy(update={"generated": generated})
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


def _generated(
    program: Program, word: Sequence[str], most: int, stop: int | str | None
) -> tuple[str, ...]:
    """Each time the first token whose rule holds, until none does or it is no letter."""
    if program.kind != "next-token":
        raise LengthgenError("only a program with `NEXT` rules can generate")
    require_between("the number of tokens to generate", most, 1, MAX_GENERATED)
    generated: list[str] = []
    while len(generated) < most:
        so_far = program.alphabet.encode([*word, *generated], allow_foreign=True)
        token = next(compress(program.predicted, outputs(program, so_far[None])[0, -1]), None)
        if token is None:
            break
        generated.append(token)
        if token == str(stop) or (program.declares_alphabet and token not in program.alphabet):
            break
    return tuple(generated)
