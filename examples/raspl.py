import lengthgen
from lengthgen.raspl import *


def next_larger(x):
    return kqv(x, x, x, gt, default=EOS, reduction="min")


def parity(x):
    ones = cumsum(x == 1)
    return ones % 2


def largest_program(x):
    return where(x == SEP, maximum(x), EOS)


largest = lengthgen.CustomTask(
    tokens=range(10),
    sample=lambda length, rng: rng.integers(rng.integers(1, 11), size=length),
    answer=lambda prompt: [max(prompt)],
    program=largest_program,
)
