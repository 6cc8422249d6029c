"""Whether two programs or languages are the same."""

import math
import time
from collections.abc import Sequence
from typing import get_args

from lengthgen import crasp
from lengthgen.api.arguments import command
from lengthgen.api.operands import SideLike, given_sides, resolve_sides
from lengthgen.core.errors import LengthgenError, require_choice
from lengthgen.core.vocabulary import Word
from lengthgen.results.programs import Equivalence, Relation
from lengthgen.verification import compare
from lengthgen.verification.outcome import Outcome, length_of
from lengthgen.verification.question import Side, kind_of

_PROOFS = {
    "normal-form": "That follows from the rules alone, once equal parts are merged.",
    "automaton": "Every state of the saturating automaton was searched.",
    "presburger": "No counts of letters fit a witness, in Presburger arithmetic.",
    "blocks": "Any witness could be sorted into a few runs, and none of that shape exists.",
    "invariant": "An invariant made of simple facts excludes every witness, and was checked.",
    "horn": "An invariant from Horn clauses excludes every witness, and was checked.",
}


@command
def equiv(
    a: SideLike | None = None,
    b: SideLike | None = None,
    *,
    regex: str | Sequence[str] | None = None,
    relation: Relation = "equal",
    alphabet: Word | None = None,
    ignore_empty: bool = False,
    timeout: float = 10,
) -> Equivalence:
    """Prove that two sides agree on every word, or find a word on which they do not.

    A side is a C-RASP program, a DFA file, a language of the catalogue, or a `regex`; regexes come
    last. `relation` may also be `subset`, `superset`, or `empty` for one side alone.
    `ignore_empty` leaves out the empty word. After `timeout` seconds the verdict is `unknown`.

    >>> equiv(crasp.parse("ALPHABET: a b\\nOut = #a >= 1000"), regex="(b*a){1001}[ab]*").witness
    (('a', 1000),)
    """
    start = time.monotonic()
    require_choice("relation", relation, get_args(Relation))
    if (
        isinstance(timeout, bool)
        or not isinstance(timeout, int | float)
        or not 0 < timeout < math.inf
    ):
        raise LengthgenError(f"timeout must be a positive number of seconds, not {timeout!r}")
    named, patterns = given_sides(a, b, regex)
    count = len(named) + len(patterns)
    if count != (1 if relation == "empty" else 2):
        raise LengthgenError(
            f"`{relation}` takes {'one side' if relation == 'empty' else 'two sides'}, not {count}",
            "a side is a file, a name or a `--regex`; `--relation empty` takes one, the others two",
        )
    given = resolve_sides(named, patterns, alphabet)
    order = -1 if relation == "superset" else 1
    left, right = given.sides[::order] if count == 2 else _against_nothing(*given.sides)
    outcome = compare(
        left,
        right,
        seconds=timeout - (time.monotonic() - start),
        relation="equal" if relation == "equal" else "subset",
        letters=given.letters,
        empty_word=not ignore_empty,
    )
    witness = outcome.witness
    reason = _reason(outcome, timeout)
    if given.takes_any:
        reason += f" The letter `{given.letters[-1]}` stands for every token that no rule mentions."
    return Equivalence(
        verdict=outcome.verdict,
        method=outcome.method,
        witness=witness,
        length=None if witness is None else length_of(witness),
        shortest=None if witness is None else outcome.shortest,
        answers=outcome.answers and outcome.answers[::order][:count],
        agree_below=None if outcome.verdict == "equivalent" else outcome.agree_below,
        searched=outcome.searched,
        reason=reason,
        relation=relation,
        sides=given.names,
        alphabet=given.letters,
    )


def _against_nothing(side: Side) -> tuple[Side, Side]:
    if kind_of(side) != "language":
        raise LengthgenError(
            "only a language can be empty, and this program has a count or `NEXT` rules",
            "give it a truth value as `Out`",
        )
    return side, crasp.parse("Out = false")


def _reason(outcome: Outcome, timeout: float) -> str:
    if outcome.verdict == "equivalent":
        return _PROOFS[outcome.method]
    if outcome.witness == ():
        return "The witness is the empty word. `--ignore-empty` compares all other words."
    if outcome.shortest:
        return "The witness was replayed, and none is shorter."
    floor = f"no witness has fewer than {outcome.agree_below:,} letters"
    if outcome.witness:
        return f"The witness was replayed. It may not be the shortest, but {floor}."
    return f"Within {timeout:g} s there was no proof and no witness; {floor}."
