"""Next-token examples, from a file of `context -> continuation` lines or from Python."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from lengthgen.core.errors import LengthgenError, located
from lengthgen.core.wording import shorten
from lengthgen.evaluation.raspl import numbers_of
from lengthgen.synthesis.example_files import example_lines
from lengthgen.synthesis.raspl_search import Context

MAX_CONTEXT = 200
MAX_PREDICTIONS = 100_000


def next_tokens(examples: str | os.PathLike[str] | Iterable[Any]) -> dict[Context, int]:
    """The token after each context. Each token of a continuation follows those before it."""
    first: dict[Context, tuple[int, str]] = {}
    for place, context, continuation in _placed(examples):
        with located(place):
            prompt = numbers_of(context).tolist()
            is_one = isinstance(continuation, int | np.integer)
            answer = numbers_of([continuation] if is_one else continuation).tolist()
            if not prompt or not answer:
                raise LengthgenError("an example needs a token on each side of `->`")
            if len(prompt) + len(answer) > MAX_CONTEXT:
                raise LengthgenError(f"an example may have up to {MAX_CONTEXT} tokens")
        for written, token in enumerate(answer):
            so_far = (*prompt, *answer[:written])
            earlier, where = first.setdefault(so_far, (token, place))
            if earlier != token:
                raise LengthgenError(
                    f"`{shorten(' '.join(map(str, so_far)))}` is followed by {earlier} at {where} "
                    f"and by {token} at {place}",
                    "no program can fit both: correct one, or end each prompt with `<sep>`",
                )
        if len(first) > MAX_PREDICTIONS:
            raise LengthgenError(
                f"the examples have more than {MAX_PREDICTIONS:,} tokens to predict"
            )
    if not first:
        raise LengthgenError("there are no examples", "write one a line, as in `1 0 1 -> 0`")
    return {context: token for context, (token, _) in first.items()}


def _placed(examples: str | os.PathLike[str] | Iterable[Any]) -> Iterator[tuple[str, Any, Any]]:
    pairs: Iterable[tuple[str, Any]]
    if isinstance(examples, str | os.PathLike):
        pairs = ((at, line.replace("→", "->").split("->")) for at, line in example_lines(examples))
    else:
        pairs = ((f"example {number}", pair) for number, pair in enumerate(examples, start=1))
    for place, pair in pairs:
        match pair:
            case (context, continuation):
                yield place, context, continuation
            case _:
                raise LengthgenError(
                    f"{place}: expected a context and what follows it",
                    "write it as in `1 0 1 -> 0`",
                )
