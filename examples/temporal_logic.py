"""A C-RASP+ program as a formula of temporal logic, and the small witness that this gives."""

from lengthgen import crasp, equiv
from lengthgen.constructions import (
    evaluate,
    from_temporal,
    shrink_witness,
    small_witness,
    to_temporal,
)

program = crasp.parse("ALPHABET: a b\nOut = #(b & #a >= 2) >= 2")
formula = to_temporal(program)
print(formula)

pasts = sum(part.kind == "past" for part in formula.subformulas())
print(f"{pasts} distinct P's, so some witness has at most {pasts + 1} letters")
print("shortest:", *small_witness(formula, "ab"))

word = "bbbaaaaabbbbbaaaa"
print(word, "satisfies it:", evaluate(formula, word)[-1])
print("and so does:", *shrink_witness(formula, word))
print("back in C-RASP:", equiv(from_temporal(formula, "ab"), program, ignore_empty=True).verdict)
