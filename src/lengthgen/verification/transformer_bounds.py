"""Lengths within which two fixed-precision transformers of one shape must differ."""

import math
from dataclasses import replace

from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.verification.bounds import Guarantee, no_computable_bound, small_solution
from lengthgen.verification.lengths import Length

MAX_LAYERS, MAX_WIDTH, MAX_PRECISION = 1_000, 100_000, 64


def for_transformer(
    *, layers: int, heads: int, width: int, bits: int, letters: int | None, exact_sums: bool
) -> Guarantee:
    """For causal transformers without positions, on signed fixed-point numbers of so many bits."""
    require_between("layers", layers, 1, MAX_LAYERS)
    require_between("width", width, 1, MAX_WIDTH)
    require_between("heads", heads, 1, width)
    require_between("bits", bits, 2, MAX_PRECISION)
    if width % heads:
        raise LengthgenError(f"a width of {width} cannot be split among {heads} heads")
    if exact_sums:
        return _with_exact_sums(layers, bits, letters)
    # So many copies of the least positive number overflow a sum.
    copies = 2 ** (bits - 1)
    by_width = 1 + (2 * copies * layers * width << bits * (width // heads + 1))
    formula = "1 + 2 r L D |F|^(D/H + 1)"
    length = by_width
    if letters is not None:
        length = min(by_width, math.comb(copies * layers + letters, letters))
        formula = f"the lesser of {formula} and binom(r L + s, s), for s = {letters:,} letters"
    return Guarantee(
        Length.of(length),
        "With rounding inside attention too, and positive and negative terms summed apart, a sum "
        "saturates after r terms, so a head sees only the first r positions of each kind. For L "
        f"layers of width D and H heads the bound is {formula}, with |F| = 2^{bits} numbers and "
        f"r = 2^{bits - 1}.",
        "our own unrefereed adaptation of Lemma 3.1 of Henry et al. (arXiv:2610.35715), which is "
        "for strictly causal attention without layer norm; the values of |F| and r are our own too",
    )


def _with_exact_sums(layers: int, bits: int, letters: int | None) -> Guarantee:
    if layers > 1:
        return no_computable_bound("With exact sums, two layers can do all of C-RASP at depth 2")
    if letters is None:
        raise LengthgenError(
            "with exact sums, the bound for one layer depends on the number of letters",
            "name them with `--alphabet`",
        )
    # A head's rounded mean passes a value where a sum of counts with weights this large does.
    weight = 2 ** (2 * bits + 3)
    found = small_solution(letters, [(letters + 1) * weight**2] * letters)
    return replace(found, reason=f"With exact sums, one layer is C-RASP of depth 1. {found.reason}")
