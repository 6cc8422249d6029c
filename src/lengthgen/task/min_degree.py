"""The minimum-degree interpolator of Abbe et al. (2023), a rival account of what models learn."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from lengthgen.core.vocabulary import Floats, Ints

_TOLERANCE = 1e-8


def min_degree_interpolator(bits: Ints, labels: Ints) -> Callable[[Ints], Ints]:
    """The polynomial through the examples with the least Fourier weight at its highest degree,
    then at the next, and so on down. The function returned rounds its value to a bit."""
    monomials: list[tuple[int, ...]] = []
    for degree in range(bits.shape[1] + 1):
        monomials += combinations(range(bits.shape[1]), degree)
        features = _characters(bits, monomials)
        weights = np.linalg.lstsq(features, labels)[0]
        if np.allclose(features @ weights, labels, atol=_TOLERANCE):
            break

    degrees = np.array([len(monomial) for monomial in monomials])
    freedom = _null_space(features)
    for degree in range(degrees.max(), -1, -1):
        block = np.where(abs(freedom) > _TOLERANCE, freedom, 0)[degrees == degree]
        weights = weights - freedom @ np.linalg.lstsq(block, weights[degrees == degree])[0]
        freedom = freedom @ _null_space(block)
    return lambda inputs: (_characters(inputs, monomials) @ weights > 0.5).astype(np.int64)


def _characters(bits: Ints, monomials: list[tuple[int, ...]]) -> Floats:
    signs = 2.0 * bits - 1
    return np.stack([signs[:, list(monomial)].prod(axis=1) for monomial in monomials], axis=1)


def _null_space(matrix: Floats) -> Floats:
    _, singular_values, directions = np.linalg.svd(matrix)
    return np.asarray(directions[(singular_values > _TOLERANCE).sum() :].T)
