"""RASP programs that write each line by looking up its last n tokens in the line before."""

from collections.abc import Mapping
from typing import NamedTuple

from lengthgen.raspl import (
    BOS,
    EOS,
    SEP,
    Seq,
    cumsum,
    equals,
    full,
    has_seen,
    kqv,
    seq_map,
    shift_right,
    tok_map,
    where,
)


class Tables(NamedTuple):
    """A machine's transitions by token number. States count from 1, so that 0 is none."""

    leaves: Mapping[int, int]
    """What a step leaves of a cell under the head."""
    sends_left: Mapping[int, int]
    sends_right: Mapping[int, int]
    """The state in which the head leaves a cell that way."""
    entered: Mapping[tuple[int, int], int]
    """What a symbol becomes when the head arrives in a state."""
    halted: frozenset[int]
    newline: int


def last_tokens(x: Seq, n: int, newline: int) -> list[Seq]:
    """The last n tokens, latest first, with newlines for whatever precedes the current line."""
    ngram = [x]
    for back in range(1, n):
        ngram.append(where(ngram[-1] == newline, newline, shift_right(x, back, newline)))
    return ngram


def copied(x: Seq, edited: Seq, n: int, newline: int) -> Seq:
    """The next token, where `edited` holds the next line, one place behind the line in `x`."""
    line = cumsum(x == newline)
    keys = last_tokens(shift_right(edited, 1, newline), n, newline)
    queries = last_tokens(x, n, newline)
    # Older lines have the same n-grams, so the key says which line it is for.
    meant_for = shift_right(line, 2) + 1
    return kqv((*keys, meant_for), (*queries, line), edited, equals, newline, "max")


def with_newlines(x: Seq, newline: int) -> Seq:
    return where((x == BOS) | (x == SEP), newline, x)


def copy(x: Seq, n: int, newline: int) -> Seq:
    """One unchanged copy of the prompt. `newline` is any number that is not a token."""
    x = with_newlines(x, newline)
    following = copied(x, shift_right(x, 1, newline), n, newline)
    return where(following == newline, EOS, following)


def run_machine(x: Seq, n: int, machine: Tables) -> Seq:
    """A machine's tape after each step, up to the one on which it halts."""
    newline = machine.newline
    x = with_newlines(x, newline)
    # A cell's next value depends on both neighbours, so it is known one place late.
    left, cell, right = shift_right(x, 2, newline), shift_right(x, 1, newline), x
    from_left = tok_map(left, lambda token: machine.sends_right.get(token, 0))
    from_right = tok_map(right, lambda token: machine.sends_left.get(token, 0))
    arriving = where(from_left != 0, from_left, from_right)
    kept = tok_map(cell, lambda token: machine.leaves.get(token, token))
    edited = seq_map(
        kept, arriving, lambda token, state: machine.entered.get((token, state), token)
    )
    following = copied(x, edited, n, newline)
    halted = has_seen(tok_map(x, lambda token: token in machine.halted), full(x, 1))
    return where((following == newline) & (halted == 1), EOS, following)
