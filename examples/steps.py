"""A Turing Program given by its step function: `lengthgen sample examples/steps.py:reverse`."""

import string

from lengthgen.turing import TuringProgram


def move_one_letter(line):
    """`a b c > d` becomes `b c > a d`. When no letter is left before it, the `>` goes."""
    if ">" not in line:
        return None
    if line[0] == ">":
        return line[1:]
    arrow = line.index(">")
    return [*line[1 : arrow + 1], line[0], *line[arrow + 1 :]]


reverse = TuringProgram(
    tokens=[*string.ascii_lowercase, ">"],
    sample=lambda length, rng: [*rng.choice(list(string.ascii_lowercase), length), ">"],
    step=move_one_letter,
)
