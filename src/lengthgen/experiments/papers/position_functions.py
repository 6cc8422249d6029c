"""The conditions on distance that Huang et al. (2025, appendix G.2) fit position vectors to."""

from collections.abc import Callable

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints

POSITIONS = 200
WINDOWS = (50, 100, 150)
"""The first is the one that is trained on."""


def _is_prime(numbers: Ints) -> Bools:
    primes = [n for n in range(2, POSITIONS) if all(n % divisor for divisor in range(2, n))]
    return np.isin(numbers, primes)


FUNCTIONS: dict[str, Callable[[Ints], Bools]] = {
    "δ = 1": lambda back: np.equal(back, 1),
    "δ < 5": lambda back: back < 5,
    "δ mod 3 = 0": lambda back: np.equal(back % 3, 0),
    "δ = 1 or δ mod 3 = 0": lambda back: np.equal(back, 1) | np.equal(back % 3, 0),
    "δ > 5": lambda back: back > 5,
    "δ is prime": _is_prime,
}
