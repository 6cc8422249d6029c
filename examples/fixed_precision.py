"""With rounding inside attention, a model that counts fails at some length. One built from the
temporal formula of a C-RASP+ program never does (Yang et al., 2026)."""

import tempfile

import numpy as np

import lengthgen
from lengthgen import crasp

LENGTHS = [*range(1, 65), 100, 400]
MAJORITY = crasp.parse("ALPHABET: a b\nOut = #a > #b")
TWO_AFTER_TWO = crasp.parse("ALPHABET: a b\nOut = #(b & #a >= 2) >= 2")


def words_of(length):
    """A near tie, and the two that are just inside and just outside the second language."""
    tie = np.random.default_rng(length).permutation(np.resize(["a", "b"], length))
    return ["".join(tie), *(("b" * length + end)[-length:] for end in ("aabb", "abab"))]


def first_error(program, via, bits):
    with tempfile.TemporaryDirectory() as model:
        lengthgen.compile(program, via=via, out=model)
        words = [word for length in LENGTHS for word in words_of(length)]
        pairs = zip(
            lengthgen.run(model, words, precision=bits), lengthgen.run(program, words), strict=True
        )
    wrong = [len(right.word) for found, right in pairs if found != right]
    return f"wrong at {min(wrong)}" if wrong else f"right to {LENGTHS[-1]:,}"


print(f"bits  {'majority':<16}{'C-RASP+, counting':<20}C-RASP+, temporal")
for bits in (4, 5, 6):
    counting = first_error(MAJORITY, "crasp", bits), first_error(TWO_AFTER_TWO, "crasp", bits)
    print(
        f"{bits:<6}{counting[0]:<16}{counting[1]:<20}{first_error(TWO_AFTER_TWO, 'temporal', bits)}"
    )
