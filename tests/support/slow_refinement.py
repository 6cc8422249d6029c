"""The decision procedure's refinement by its definition."""

import numpy as np


def slow_blocks(table, part):
    """The refinement with a dense numerical null space, straight from its definition."""
    block = dict.fromkeys(part, 0)
    while True:
        edges = [(p, (block[p], a), q) for p in part for a, q in enumerate(table[p]) if q in block]
        unknowns = [*part, *sorted({label for _, label, _ in edges})]
        matrix = np.zeros((len(edges) + 1, len(unknowns)))
        for row, edge in enumerate(edges):
            for unknown, sign in zip(edge, (-1, -1, 1), strict=True):
                matrix[row, unknowns.index(unknown)] += sign
        null_space = np.linalg.svd(matrix)[2][np.linalg.matrix_rank(matrix) :]
        level = dict(zip(part, null_space.T, strict=False))
        finer = {
            p: min(q for q in part if block[q] == block[p] and np.allclose(level[p], level[q]))
            for p in part
        }
        if len(set(finer.values())) == len(set(block.values())):
            return {frozenset(q for q in part if block[q] == block[p]) for p in part}
        block = finer
