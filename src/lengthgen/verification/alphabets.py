"""The letters over which two sides are compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from string import ascii_lowercase

from lengthgen.core.errors import LengthgenError
from lengthgen.core.wording import listing
from lengthgen.crasp import Program
from lengthgen.verification.question import Side


@dataclass(frozen=True)
class Letters:
    """The letters that one side mentions, and what it makes of others."""

    tokens: Sequence[str]
    closed: bool
    """It has no answer for a word with any other token."""
    takes_any: bool = False
    """Unless told otherwise, it is meant for words of any tokens."""


def letters_of(side: Side) -> Letters:
    is_open = isinstance(side, Program) and not side.declares_alphabet
    return Letters(side.alphabet.tokens, closed=not is_open, takes_any=is_open)


def reconcile(sides: Sequence[Letters], chosen: Sequence[str] | None = None) -> tuple[str, ...]:
    """The chosen letters, or else all that are mentioned. Every side must be able to read them."""
    mentioned = dict.fromkeys(token for side in sides for token in side.tokens)
    letters = tuple(mentioned if chosen is None else chosen)
    for place, side in zip(("first", "second"), sides, strict=False):
        known = set(side.tokens)
        if side.closed and (unknown := [letter for letter in letters if letter not in known]):
            raise LengthgenError(
                f"the {place} side has the alphabet {listing(side.tokens)}, "
                f"so it cannot read {listing(unknown)}",
                "give both sides the same alphabet, or name letters that they share with "
                "`--alphabet`",
            )
    if chosen is None and all(side.takes_any for side in sides):
        # All tokens that no rule mentions behave alike, so one stands for the rest.
        spare = chain(reversed(ascii_lowercase), (f"other{number}" for number in count(1)))
        letters += (next(token for token in spare if token not in mentioned),)
    if not letters:
        raise LengthgenError("there are no letters to make words of", "name some with `--alphabet`")
    return letters
