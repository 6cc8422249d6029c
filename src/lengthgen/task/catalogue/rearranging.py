"""Duplication, the odds first, a missing duplicate and a stack, from Delétang et al. (2023)."""

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import RandomString, StringTask, too_much_to_remember
from lengthgen.task.catalogue import Entries
from lengthgen.task.claims import Claim, Open
from lengthgen.task.layout import UNSCORED, left_justified
from lengthgen.task.recipes import Changes, Tuning
from lengthgen.task.sizes import Resizable, first_letters, letters

_BY_POSITION = Tuning(fast=Changes(layers=3, heads=4, width=64))


class Duplicate(RandomString):
    train_length = 12
    tuning = _BY_POSITION

    def __init__(self, spec: TaskSpec, size: int) -> None:
        super().__init__(spec, f"A string over {size} letters, twice.", first_letters(size))

    def longest_answer(self, length: int) -> int:
        return 2 * length

    def answers(self, prompts: Ints) -> Ints:
        return np.tile(prompts, 2)

    def claim(self, *, positions: bool) -> Claim:
        return too_much_to_remember("Copying n letters takes n bits.")


class OddsFirst(RandomString):
    train_length = 12
    tuning = _BY_POSITION

    def __init__(self, spec: TaskSpec, size: int) -> None:
        description = f"Places 1, 3, 5, ... of a string over {size} letters, and then the others."
        super().__init__(spec, description, first_letters(size))

    def longest_answer(self, length: int) -> int:
        return length

    def answers(self, prompts: Ints) -> Ints:
        return np.hstack([prompts[:, ::2], prompts[:, 1::2]])

    def claim(self, *, positions: bool) -> Claim:
        return too_much_to_remember("The answer holds all n letters, which takes n bits.")


class MissingDuplicate(StringTask):
    """`a b b a _ b` is answered by `b`. Lengths are even."""

    shortest = 2
    train_length = 12
    tuning = _BY_POSITION

    def __init__(self, spec: TaskSpec, size: int) -> None:
        description = f"The letter that `_` hides in a string written twice, over {size} letters."
        super().__init__(spec, description, [*first_letters(size), "_"])
        self._mask = size

    def has_length(self, length: int) -> bool:
        return super().has_length(length) and length % 2 == 0

    def prompts(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        prompts = np.tile(rng.integers(self._mask, size=(count, length // 2)), 2)
        prompts[np.arange(count), rng.integers(length, size=count)] = self._mask
        return prompts

    def valid(self, prompts: Ints) -> Bools:
        if not self.has_length(prompts.shape[1]):
            return np.zeros(len(prompts), bool)
        first, second = np.hsplit(prompts, 2)
        agree = (first == second) | (np.maximum(first, second) == self._mask)
        return np.asarray(agree.all(axis=1) & ((prompts == self._mask).sum(axis=1) == 1))

    def answers(self, prompts: Ints) -> Ints:
        hidden = prompts.argmax(axis=1, keepdims=True)
        return np.take_along_axis(np.roll(prompts, prompts.shape[1] // 2, axis=1), hidden, axis=1)

    def claim(self, *, positions: bool) -> Claim:
        return Open(
            "No program and no proof is known. The answer is the one letter whose count is odd, so "
            "little must be remembered. The proof for parity does not carry over, because here "
            "the second half repeats the first."
        )


class StackManipulation(StringTask):
    """`a b pop +a` is answered by `a a`: a stack from the bottom up, and then at least one step."""

    shortest = 2
    train_length = 12
    tuning = _BY_POSITION

    def __init__(self, spec: TaskSpec, size: int) -> None:
        description = f"A stack of {size} kinds of letter after pushes and pops, from the top down."
        kinds = first_letters(size)
        super().__init__(spec, description, [*kinds, *(f"+{each}" for each in kinds), "pop"])
        self._kinds = size

    def longest_answer(self, length: int) -> int:
        return length

    def prompts(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        stack = rng.integers(self._kinds, size=(count, length))
        steps = rng.integers(self._kinds, len(self.alphabet), size=(count, length))
        return np.where(np.arange(length) < rng.integers(1, length, size=(count, 1)), stack, steps)

    def valid(self, prompts: Ints) -> Bools:
        is_step = 1 * (prompts >= self._kinds)
        return np.asarray((np.diff(is_step) >= 0).all(axis=1) & np.diff(is_step).any(axis=1))

    def answers(self, prompts: Ints) -> Ints:
        # A letter stays if the height never falls below its own. Idle pops shift later ones too.
        backwards = prompts[:, ::-1]
        pushes = backwards != self.alphabet["pop"]
        heights = np.cumsum(np.where(pushes, 1, -1)[:, ::-1], axis=1)[:, ::-1]
        stays = pushes & (heights == np.minimum.accumulate(heights, axis=1))
        return left_justified(np.where(stays, backwards % self._kinds, UNSCORED), stays)

    def claim(self, *, positions: bool) -> Claim:
        return too_much_to_remember("One push on a stack of n letters reverses all n.")


ENTRIES: Entries = {
    "duplicate": Resizable(letters(2), plain=Duplicate),
    "odds_first": Resizable(letters(2), plain=OddsFirst),
    "missing_duplicate": Resizable(letters(2), plain=MissingDuplicate),
    "stack_manipulation": Resizable(letters(2), plain=StackManipulation),
}
