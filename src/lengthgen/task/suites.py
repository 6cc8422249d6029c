"""Lists of catalogue tasks that one name stands for."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

T = TypeVar("T")

SUITES: Mapping[str, tuple[str, ...]] = {
    "deletang": (
        *("even_pairs", "modular_arithmetic", "parity", "cycle_navigation"),
        *("stack_manipulation", "reverse", "modular_arithmetic_brackets", "solve_equation"),
        *("duplicate", "missing_duplicate", "odds_first"),
        *("binary_sum", "binary_product", "square_root", "bucket_sort"),
    ),
    "jobanputra": (
        *("retrieve_unique_left", "retrieve_unique_right"),
        *("retrieve_first_left", "retrieve_first_right"),
        *("retrieve_last_left", "retrieve_last_right"),
        *("copy_unique", "reverse_unique", "copy_repeat", "reverse"),
    ),
    "word_problems": ("z60", "a5", "s5"),
}


def without_suites(tasks: Iterable[T]) -> list[T | str]:
    """A task that is in two of the suites is listed once."""
    listed: list[T | str] = []
    for given in tasks:
        if isinstance(given, str) and given in SUITES:
            listed += [name for name in SUITES[given] if name not in listed]
        else:
            listed.append(given)
    return listed
