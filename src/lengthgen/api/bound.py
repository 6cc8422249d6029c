"""The training length that is guaranteed to suffice for an ideal learner."""

from collections.abc import Sequence
from typing import Any

from lengthgen.api.arguments import command
from lengthgen.api.operands import SideLike, given_sides, resolve_sides
from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Vocabulary, Word, split_alphabet
from lengthgen.crasp import Program
from lengthgen.crasp.analysis import measure
from lengthgen.results.programs import Bound
from lengthgen.verification import bounds
from lengthgen.verification.question import Side, kind_of, require_same_kind
from lengthgen.verification.transformer_bounds import for_transformer


@command
def bound(
    a: SideLike | None = None,
    b: SideLike | None = None,
    *,
    regex: str | Sequence[str] | None = None,
    alphabet: Word | None = None,
    layers: int | None = None,
    heads: int | None = None,
    width: int | None = None,
    bits: int | None = None,
    exact_sums: bool = False,
) -> Bound:
    """A length such that any rival that agrees with `a` on all words up to it agrees everywhere.

    The rival is `b`, or else anything of the same fragment and no greater size. Sides are given as
    for `equiv`. With `layers`, `width` and `bits` instead, both are fixed-precision transformers
    of that shape; `exact_sums` leaves their attention sums unrounded.

    >>> from lengthgen.crasp import parse
    >>> bound(parse('Out = #"a" >= 1000'), parse('Out = #"a" >= 1001')).bound
    1002
    """
    named, patterns = given_sides(a, b, regex)
    count = len(named) + len(patterns)
    has_shape = exact_sums or any(each is not None for each in (layers, heads, width, bits))
    if not count and layers is not None and width is not None and bits is not None:
        letters = None if alphabet is None else len(Vocabulary(split_alphabet(alphabet))) or None
        found = for_transformer(
            layers=layers,
            heads=1 if heads is None else heads,
            width=width,
            bits=bits,
            letters=letters,
            exact_sums=exact_sums,
        )
        against = "every transformer of this shape, without positions"
        return _record(found, against, fragment="transformer", depth=layers, precision=bits)
    if has_shape or count not in (1, 2):
        raise LengthgenError(
            "give either a program and perhaps one rival, or the shape of a transformer",
            "a shape is `--layers`, `--width` and `--bits`, and perhaps `--heads`",
        )
    given = resolve_sides(named, patterns, alphabet)
    target, *rivals = given.sides
    if kind_of(target) == "count":
        raise LengthgenError(
            "the program's answer is a count, but the bounds are about truth values",
            "compare it with something, as in `Out = Total > 0`",
        )
    if rivals:
        require_same_kind(target, rivals[0])
        found, against = bounds.against_rival(target, rivals[0], given.letters), given.names[1]
    else:
        found = bounds.against_all(target, None if given.takes_any else len(given.letters))
        against = "every rival of its fragment and size"
    return _record(found, against, **_measures(target))


def _measures(side: Side) -> dict[str, Any]:
    if not isinstance(side, Program):
        return {"fragment": "regular", "size": len(side)}
    shape = measure(side)
    return {
        "fragment": bounds.fragment_of(side),
        "size": shape.size,
        "depth": shape.depth,
        "precision": bounds.precision_of(side),
        "girth": bounds.girth_of(side),
        "needs": shape.needs,
    }


def _record(found: bounds.Guarantee, against: str, **measures: Any) -> Bound:
    length = found.length
    return Bound(
        bound=length and length.exact,
        at_most=length and str(length),
        computable=length is not None,
        reason=found.reason,
        source=found.source,
        against=against,
        **measures,
    )
