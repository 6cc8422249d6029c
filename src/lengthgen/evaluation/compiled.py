"""A compiled model's results on words, in the same form as its program's."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from lengthgen.compiler.compiled import Compiled
from lengthgen.core.errors import LengthgenError, located, require_between
from lengthgen.core.vocabulary import Ints, Vocabulary, Word
from lengthgen.core.wording import listing
from lengthgen.evaluation.batching import batches
from lengthgen.evaluation.crasp import MAX_GENERATED
from lengthgen.evaluation.raspl import number_of, numbers_of
from lengthgen.results.records import WordResult


def run_compiled(
    compiled: Compiled,
    words: Sequence[tuple[str, Word]],
    generate: int | None,
    stop: int | str | None,
) -> list[WordResult]:
    tokens, encoded = [], []
    for place, word in words:
        with located(place):
            tokens.append(tokens_of(compiled, word))
            encoded.append(compiled.encode(tokens[-1]))
            compiled.model.require_positions(len(tokens[-1]) + 1)

    results = {}
    for indices, batch in batches(encoded, compiled.config.width, int):
        fields = _answers(compiled, batch)
        if generate is not None:
            for own, written in zip(
                fields, _generated(compiled, batch, generate, stop), strict=True
            ):
                own["generated"] = written
        for index, own in zip(indices, fields, strict=True):
            results[index] = WordResult.model_construct(word=tuple(tokens[index]), **own)
    return [results[index] for index in range(len(words))]


def tokens_of(compiled: Compiled, word: Word) -> Sequence[str]:
    if (tested := compiled.interface.tested_letters) is not None:
        return Vocabulary(tested).split(word, allow_foreign=True)
    if compiled.interface.kind != "rasp-l":
        return compiled.letters.split(word)
    tokens = list(map(str, numbers_of(word)))
    _require_readable(compiled, tokens, "the word has")
    return tokens


def _answers(compiled: Compiled, batch: Ints) -> list[dict[str, Any]]:
    if compiled.interface.kind == "language":
        last = compiled.answers(batch, np.array([batch.shape[1]]))
        return [{"accepted": bool(each)} for each in last.ravel()]
    found = compiled.answers(batch)[:, 1:]
    if compiled.interface.kind != "next-token":
        return [{"output": tuple(row)} for row in found[..., 0].tolist()]
    names = compiled.config.outputs
    return [{"output": tuple(tuple(compress(names, at)) for at in row)} for row in found.tolist()]


def _generated(
    compiled: Compiled, prompts: Ints, most: int, stop: int | str | None
) -> list[tuple[int | str, ...]]:
    require_between("the number of tokens to generate", most, 1, MAX_GENERATED)
    if compiled.interface.kind == "next-token":
        return list(
            map(tuple, compiled.continuations(prompts, most, None if stop is None else str(stop)))
        )
    if compiled.interface.kind != "rasp-l":
        raise LengthgenError("only a program with `NEXT` rules can generate")
    if not prompts.shape[1]:
        raise LengthgenError("generating takes a prompt of at least one token")
    last = None if stop is None else str(number_of(stop))
    written = compiled.continuations(prompts, most, last)
    for tokens in written:
        if len(tokens) < most and tokens[-1] != last:
            _require_readable(compiled, tokens, "the model wrote")
    return [tuple(map(int, tokens)) for tokens in written]


def _require_readable(compiled: Compiled, tokens: Sequence[str], where: str) -> None:
    for token in tokens:
        if token not in compiled.letters:
            raise LengthgenError(
                f"{where} {token}, and the weights read only {listing(compiled.letters.tokens)}",
                "compile again with wider `--values`",
            )
