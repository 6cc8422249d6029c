"""A Turing Program given by a step function in Python."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.options import MAX_MODEL_LENGTH
from lengthgen.core.user_code import blaming
from lengthgen.core.vocabulary import MAX_TOKENS
from lengthgen.core.wording import shorten
from lengthgen.results.rows import Trace
from lengthgen.turing.lines import MAX_TRACE_TOKENS, NEWLINE, halting, shown, successive

Token: TypeAlias = int | str


@dataclass(frozen=True, kw_only=True)
class TuringProgram:
    """Any algorithm, as a function from each line of its scratchpad to the next.

    Parameters
    ----------
    tokens:
        Every token of every line. `|` is taken: it ends a line.
    sample:
        From a length and a NumPy `Generator`, its only source of randomness, to the first line.
    step:
        From a line, as a list, to the next; or to None if this is the last, the final answer.
    train_length:
        The longest training input, unless a command says otherwise.
    """

    tokens: Iterable[Token]
    sample: Callable[[int, np.random.Generator], Iterable[Token]]
    step: Callable[[list[Any]], Iterable[Token] | None]
    train_length: int = 12

    def __post_init__(self) -> None:
        object.__setattr__(self, "tokens", checked_tokens(self.tokens))
        require_between("`train_length`", self.train_length, 1, MAX_MODEL_LENGTH - 1)
        if NEWLINE in self.tokens:
            raise LengthgenError(f"`{NEWLINE}` ends a line, so it cannot be a token", "rename it")
        for name in ("sample", "step"):
            if not callable(getattr(self, name)):
                raise LengthgenError(f"`{name}` must be a function")

    def trace(self, first: Iterable[Token]) -> list[tuple[Token, ...]]:
        """The first line, and all that follow from it."""
        known = frozenset(self.tokens)

        def following(line: tuple[Token, ...]) -> tuple[Token, ...] | None:
            with blaming(self.step, f"stepping from `{shown(line[:40])}`"):
                found = self.step(list(line))
                return None if found is None else _line(found, known, "`step` returned")

        start = _line(first, known, "the first line holds")
        return Trace(halting(successive(start, following), "the step function"))


def checked_tokens(given: Iterable[Token]) -> tuple[Token, ...]:
    tokens = tuple(islice(given, MAX_TOKENS + 1)) if np.iterable(given) else ()
    if not tokens or not all(isinstance(each, int | np.integer | str) for each in tokens):
        raise LengthgenError("`tokens` must list the task's tokens, as ints or strings")
    return tokens


def _line(tokens: Any, known: frozenset[Token], source: str) -> tuple[Token, ...]:
    is_one_token = isinstance(tokens, str) and len(tokens) > 1 and tokens in known
    if is_one_token or not isinstance(tokens, Iterable):
        raise LengthgenError(f"{source} {shorten(repr(tokens))}, not a list of tokens")
    line = tuple(islice(tokens, MAX_TRACE_TOKENS + 1))
    if not known.issuperset(line):
        foreign = next(token for token in line if token not in known)
        raise LengthgenError(
            f"{source} {shorten(repr(foreign))}, which is not among the tokens",
            "add it to `tokens`",
        )
    return line
