import numpy as np
import pytest
import torch

from lengthgen.experiments.papers.position_fits import fit, windowed_error
from lengthgen.experiments.papers.position_functions import FUNCTIONS


@pytest.mark.parametrize("seed", range(5))
def test_weighting_the_pairs_equals_cutting_out_each_window(seed):
    rng = np.random.default_rng(seed)
    window = int(rng.integers(1, 13))
    products, wanted = torch.from_numpy(rng.normal(size=(2, 12, 12)))
    offsets = rng.integers(12 - window + 1, size=7)
    plain = [
        (products[start + i, start + j] - wanted[start + i, start + j]) ** 2
        for start in offsets
        for i in range(window)
        for j in range(i + 1)
    ]
    assert windowed_error(products, wanted, offsets, window) == pytest.approx(np.mean(plain))


def test_the_distances_at_which_each_function_holds():
    holding = [np.flatnonzero(holds(np.arange(10))).tolist() for holds in FUNCTIONS.values()]
    assert holding == [
        [1],
        [0, 1, 2, 3, 4],
        [0, 3, 6, 9],
        [0, 1, 3, 6, 9],
        [6, 7, 8, 9],
        [2, 3, 5, 7],
    ]


def test_a_fit_is_repeatable_and_learns():
    early, late = (fit("δ mod 3 = 0", 32, steps, seed=0) for steps in (5, 300))
    assert late[0] < early[0] / 3
    assert fit("δ mod 3 = 0", 32, 5, seed=0) == early != fit("δ mod 3 = 0", 32, 5, seed=1)
