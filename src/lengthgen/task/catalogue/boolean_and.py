"""Boolean AND, from Zhou et al. (2024), beside the minimum-degree interpolator of Abbe et al.
(2023), a rival account of what models learn."""

from collections.abc import Callable
from itertools import combinations
from types import MappingProxyType

import numpy as np

from lengthgen.core.vocabulary import Floats, Ints
from lengthgen.crasp import parse
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import BITS, StringTask
from lengthgen.task.base import Baseline
from lengthgen.task.catalogue import Entries
from lengthgen.task.catalogue.programs.boolean_and import boolean_and
from lengthgen.task.claims import Claim, Solved
from lengthgen.task.recipes import Changes, Tuning, sized, zhou

_MAX_INTERPOLATED_BITS = 500
_TOLERANCE = 1e-8


class BooleanAnd(StringTask):
    """As in the paper it has one training length, and what shifts is the place of the 0."""

    usual_pe = "learned"
    train_length = 20
    tuning = Tuning(
        fast=Changes(layers=1, heads=4, width=64, steps=1_000, learning_rate=3e-4),
        paper=zhou(sized(2, 4, 64, 1e-3)),
    )
    shortest = 2
    inputs = MappingProxyType(
        {"late_zero": "the 0 is in the last quarter, where training never has it"}
    )
    stress_tests = tuple(inputs)

    def __init__(self, spec: TaskSpec) -> None:
        description = (
            "Whether all bits are 1. Half the inputs have one 0, never in the last quarter."
        )
        super().__init__(spec, description, BITS)
        self.raspl_program = boolean_and

    def mixture(self, lengths: range) -> dict[int, float]:
        return {lengths[-1]: 1.0}

    @staticmethod
    def _early_places(length: int) -> int:
        return length - max(1, length // 4)

    def prompts(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        early = self._early_places(length)
        places = rng.integers(
            *((early, length) if self.spec.inputs else (0, early)), size=(count, 1)
        )
        bits = rng.permutation(np.arange(count) + rng.integers(2))[:, None] % 2
        return np.where(np.arange(length) == places, bits, 1)

    def answers(self, prompts: Ints) -> Ints:
        return np.asarray(prompts.min(axis=1, keepdims=True))

    def baseline(self, train_length: int) -> Baseline | None:
        if train_length > _MAX_INTERPOLATED_BITS:
            return None
        zeros = np.arange(-1, self._early_places(train_length))[:, None]
        seen = np.not_equal(np.arange(train_length), zeros).astype(np.int64)
        function = min_degree_interpolator(seen, self.answers(seen)[:, 0])
        return Baseline(
            "the minimum-degree interpolator", lambda prompts: function(prompts)[:, None]
        )

    def claim(self, *, positions: bool) -> Claim:
        return Solved(
            parse(
                'ALPHABET: 0 1 "<sep>"\n'
                'NEXT "0" = "<sep>" & #"0" > 0\n'
                'NEXT "1" = "<sep>" & #"0" = 0\n'
                'NEXT "<eos>" = #"<sep>" > 0 & !"<sep>"\n'
            )
        )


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


ENTRIES: Entries = {"boolean_and": {"plain": BooleanAnd}}
