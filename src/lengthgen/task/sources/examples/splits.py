"""A user's own split: what its names mean, and which length separates training from test."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal, TypeAlias

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.core.wording import listing, shorten

Role: TypeAlias = Literal["train", "validation", "test"]

TRAIN = "train"
MAX_SPLITS = 32
LEAST_TESTS = 10
"""With fewer examples in a bin, its accuracy would say next to nothing."""

_ROLES: Mapping[Role, str] = {
    "train": "train",
    "test": r"test|gen(?![a-z])",
    "validation": r"valid|(val|dev)(?![a-z])|development",
}


@dataclass(frozen=True)
class Split:
    """The parts that a user gave. An example may be in several."""

    roles: Mapping[str, Role]
    """By name. `train` comes first, and is the only part to train on."""
    members: Bools
    """With shape (parts, examples)."""

    def part(self, name: str) -> Bools:
        return np.asarray(self.members[list(self.roles).index(name)])

    @property
    def held_out(self) -> Bools:
        return np.asarray(self.members[1:].any(axis=0))

    @property
    def tests(self) -> Bools:
        """Validation sets serve as tests where there are no others."""
        is_test = np.array([role == "test" for role in self.roles.values()])
        return np.asarray(self.members[is_test].any(axis=0)) if is_test.any() else self.held_out


def role_in(name: str) -> Role | None:
    """What a name such as `tasks_train_length.txt` or `val_src_bin1.txt` says its part is for."""
    found = [
        role for role, word in _ROLES.items() if re.search(f"(?<![a-z])({word})", name.lower())
    ]
    return found[0] if len(found) == 1 else None


def roles_of(values: Mapping[str, str], counts: Mapping[str, int]) -> dict[str, Role]:
    """For each value of a `split` column, given with a place where it stands and its rows."""
    roles: dict[str, Role] = {value: role_in(value) or "test" for value in values}
    trained = [value for value, role in roles.items() if role == "train"]
    remedy = "call them `train`, `validation` and `test`, or pass `--split-column none`"
    if len(roles) > MAX_SPLITS or not trained or not set(trained) <= {TRAIN, "training"}:
        names = listing(f"`{shorten(value)}`" for value in values)
        raise LengthgenError(
            f"{next(iter(values.values()))}: the splits {names} do not say which rows to train on",
            remedy,
        )
    for value, place in values.items():
        is_like_a_slip = counts[value] < LEAST_TESTS or get_close_matches(value, [TRAIN], 1, 0.75)
        if role_in(value) is None and is_like_a_slip:
            raise LengthgenError(
                f"{place}: `{shorten(value)}` could be a test set, or a slip", remedy
            )
    return roles


def separating_length(split: Split, lengths: Mapping[str, Ints]) -> str:
    """The first way to count by which every test is longer than training. Failing that, the first
    by which enough of them are."""
    trained, tests = split.part(TRAIN), split.tests
    beyond = {
        name: int((each[tests] > each[trained].max()).sum()) for name, each in lengths.items()
    }
    separating = (name for name, count in beyond.items() if count == tests.sum())
    enough = (name for name, count in beyond.items() if count >= LEAST_TESTS)
    return next(separating, None) or next(enough, "prompt")
