"""Running and checking programs."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.files import MEGABYTE, read_lines, read_source
from lengthgen.core.records import Problem, ProgramCheck, Value, WordResult
from lengthgen.core.vocabulary import FOREIGN, Ints, Vocabulary, Word
from lengthgen.crasp import Program, analysis, load, parse
from lengthgen.crasp.interpreter import Values, evaluate
from lengthgen.crasp.program import MAX_PROGRAM_BYTES

ProgramLike: TypeAlias = str | os.PathLike[str] | Program

MAX_WORDS_BYTES = 200 * MEGABYTE
MAX_TRACE_CELLS = 10_000_000
_CELLS_PER_BATCH = 20_000_000


def run(
    program: ProgramLike,
    words: str | Iterable[Word] = (),
    *,
    words_file: str | os.PathLike[str] | None = None,
    trace: bool = False,
    output: str | None = None,
) -> list[WordResult]:
    """Run a program, or the model in a directory, on words. Each is a string or a list of tokens.

    `trace` adds every rule's value at every position; `output` picks a rule other than `Out`.

    >>> import lengthgen
    >>> from lengthgen.crasp import parse
    >>> majority = parse("ALPHABET: a b\\nOut = #a > #b")
    >>> [result.accepted for result in lengthgen.run(majority, ["aab", "ab"])]
    [True, False]
    """
    given = [words] if isinstance(words, str) else words
    placed: list[tuple[str, Word]] = [(f"word {n}", word) for n, word in enumerate(given, start=1)]
    if words_file is not None:
        placed += read_lines(words_file, max_bytes=MAX_WORDS_BYTES)

    if not isinstance(program, Program) and Path(program).is_dir():
        if trace or output:
            raise LengthgenError("`--trace` and `--output` are for programs: a model has no rules")
        from lengthgen.workflows.models import run_model  # loads torch

        return run_model(Path(program), placed)

    program = (
        _with_output(program, output)
        if isinstance(program, Program)
        else load(program, output=output)
    )
    tokens, encoded = [], []
    for place, word in placed:
        with located(place):
            tokens.append(program.alphabet.split(word))
            encoded.append(
                program.alphabet.encode(tokens[-1], allow_foreign=not program.declares_alphabet)
            )
    if trace and len(program.rules) * sum(map(len, encoded)) > MAX_TRACE_CELLS:
        raise LengthgenError(
            f"the trace would pass the limit of {MAX_TRACE_CELLS:,} values", "trace shorter words"
        )
    results = {
        index: _result(program, tokens[index], values, trace=trace)
        for index, values in _evaluate_each(
            program, encoded, program.rules if trace else program.outputs
        )
    }
    return [results[index] for index in range(len(encoded))]


def _with_output(program: Program, output: str | None) -> Program:
    if output is None:
        return program
    alphabet: Vocabulary | None = program.alphabet if program.declares_alphabet else None
    return Program(alphabet, list(program.rules.values()), output=output, source=program.source)


def _evaluate_each(
    program: Program, words: Sequence[Ints], names: Iterable[str]
) -> Iterator[tuple[int, dict[str, Values]]]:
    """Words of similar length share a batch. Padding is harmless, since no rule looks ahead."""
    by_size = defaultdict(list)
    for index, word in enumerate(words):
        by_size[len(word).bit_length()].append(index)
    for bits, indices in by_size.items():
        rows = max(1, _CELLS_PER_BATCH // (len(program.steps) << bits))
        for start in range(0, len(indices), rows):
            chosen = indices[start : start + rows]
            batch = np.full((len(chosen), max(len(words[index]) for index in chosen)), FOREIGN)
            for row, index in enumerate(chosen):
                batch[row, : len(words[index])] = words[index]
            values = evaluate(program, batch, names)
            for row, index in enumerate(chosen):
                yield (
                    index,
                    {name: each[row, : len(words[index]) + 1] for name, each in values.items()},
                )


def _result(
    program: Program, word: Sequence[str], values: dict[str, Values], *, trace: bool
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


def check(program: ProgramLike, *, output: str | None = None) -> ProgramCheck:
    """Type-check and measure a program. A fault in it is reported in `problems`, not raised."""
    if isinstance(program, Program):
        program = _with_output(program, output)
    else:
        source = read_source(program, max_bytes=MAX_PROGRAM_BYTES)
        try:
            program = parse(source.text, name=source.name, output=output)
        except LengthgenError as error:
            return ProgramCheck(ok=False, problems=(_problem("error", error),))
    shape = analysis.measure(program)
    return ProgramCheck(
        ok=True,
        problems=tuple(_problem("warning", each) for each in analysis.warnings(program)),
        kind=program.kind,
        rules=len(program.rules),
        size=shape.size,
        depth=shape.depth,
        needs=shape.needs,
        period=shape.period,
        look_back=shape.look_back,
    )


def _problem(severity: Literal["error", "warning"], error: LengthgenError) -> Problem:
    span = error.span
    return Problem(
        severity=severity,
        message=error.message,
        remedy=error.remedy,
        file=span.source.name if span else None,
        line=span.line if span else None,
        column=span.column if span else None,
        text=str(error),
    )
