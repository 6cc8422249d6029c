"""The core of RASP-L by its quadratic definition. The benchmarks use it as their baseline."""

from fractions import Fraction

import numpy as np


def full(x, const):
    return np.full(len(x), const)


def indices(x):
    return np.arange(len(x))


def tok_map(x, func):
    return np.array([int(func(int(each))) for each in x], int)


def seq_map(x, y, func):
    return np.array([int(func(int(a), int(b))) for a, b in zip(x, y, strict=True)], int)


def where(condition, x_if, y_else):
    return np.where(condition, x_if, y_else).astype(int)


def select(k, q, pred):
    keys, queries = (
        list(zip(*(part.astype(int) for part in each), strict=True))
        if isinstance(each, tuple)
        else each.astype(int)
        for each in (k, q)
    )
    selected = np.zeros((len(keys), len(keys)), bool)
    for i in range(len(keys)):
        for j in range(i + 1):
            selected[i, j] = pred(keys[j], queries[i])
    return selected


def sel_width(selected):
    return selected.sum(axis=1)


def aggr(selected, v, default=0, reduction="mean"):
    def mean(values):
        return int(Fraction(int(values.sum()), len(values)))

    reduce = {"mean": mean, "max": np.max, "min": np.min}[reduction]
    return np.array([reduce(v[row]) if row.any() else default for row in selected], int)


def kqv(k, q, v, pred, default=0, reduction="mean"):
    return aggr(select(k, q, pred), v, default, reduction)


def generate(program, prompt, count):
    tokens = list(prompt)
    for _ in range(count):
        tokens.append(int(program(np.array(tokens))[-1]))
    return tokens[len(prompt) :]
