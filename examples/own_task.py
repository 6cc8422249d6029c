"""A task with every optional part. Try `lengthgen check examples/own_task.py:brackets`."""

from itertools import accumulate

import lengthgen
from lengthgen.raspl import EOS, SEP, cumsum, where

TOKENS = ["(", ")", "0", "1", "="]


def depths(prompt):
    return list(accumulate(1 if token == "(" else -1 for token in prompt))


def walk(length, rng, opening=0.4):
    prompt, depth = [], 0
    for _ in range(length):
        opens = depth == 0 or rng.random() < opening
        prompt.append("(" if opens else ")")
        depth += 1 if opens else -1
    return prompt


def deep(length, rng):
    """Brackets that open more often than they close."""
    return walk(length, rng, opening=0.7)


def closed(prompt):
    return ["1" if depth == 0 else "0" for depth in depths(prompt)]


def closed_at_the_end(x):
    # RASP-L sees each token by its place in TOKENS.
    return where(x == SEP, where(cumsum(x == 0) == cumsum(x == 1), 3, 2), EOS)


brackets = lengthgen.CustomTask(
    name="brackets",
    tokens=TOKENS,
    sample=walk,
    labels=closed,
    valid=lambda prompt: min(depths(prompt)) >= 0,
    crasp='Out = #"(" = #")"',
    inputs={"deep": deep},
    formats={
        "last": {"answer": lambda prompt: closed(prompt)[-1:], "program": closed_at_the_end},
        "scratchpad": {
            "answer": lambda prompt: [*closed(prompt), "=", closed(prompt)[-1]],
            "answer_after": "=",
        },
    },
    recipe={"pe": "none", "steps": 1_000, "model": {"layers": 2, "width": 16}},
)
