"""The inputs of arithmetic. A symbol is a column of digits, the most significant first."""

from collections.abc import Sequence

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.task.addition import Addition
from lengthgen.task.algorithmic import BinaryAddition
from lengthgen.task.arithmetic import ColumnAddition, Multiplication
from lengthgen.task.base import Task
from lengthgen.task.domain import Case, Numbers, OneByOne
from lengthgen.task.patterns import places
from lengthgen.turing.arithmetic import Product, Sum


class Sums(OneByOne):
    def __init__(self, task: Task, base: int) -> None:
        super().__init__(base, base)
        self._base = base
        self._plus = task.alphabet["+"]

    def word_of(self, prompt: Numbers) -> Ints:
        digits = [token for token in prompt if token <= self._plus]
        plus = digits.index(self._plus)
        operands = digits[:plus], digits[plus + 1 :]
        width = max(map(len, operands))
        return self.joined(np.array([[0] * (width - len(each)) + each for each in operands]))

    def structured(self, size: int, count: int, rng: np.random.Generator) -> Ints:
        """Half have a carry chain, often through every column. Some chains never get a carry."""
        top, chains = self._base - 1, count // 2
        others = super().structured(size, count, rng)
        upper, lower = self.split(rng.permutation(others)[:chains])
        upper = np.where(
            rng.random((chains, 1)) < 0.5, upper, rng.integers(top + 1, size=upper.shape)
        )
        first, last = np.sort(places(size, (2, chains, 1), rng), axis=0)
        whole = rng.random((chains, 1)) < 0.4
        first, last = np.where(whole, 0, first), np.where(whole, size - 1, last)
        columns = np.arange(size)
        lower = np.where((columns >= first) & (columns <= last), top - upper, lower)
        carries = (columns == last) & (rng.random((chains, 1)) < 0.75)
        upper = np.where(carries, upper.clip(min=1), upper)
        lower = np.where(carries, self._base - upper, lower)
        return np.vstack([self.joined([upper, lower]), others[chains:]])

    def _operands(self, word: Ints) -> list[str] | None:
        """Without leading zeros. None if that leaves a column empty."""
        if len(word) > 1 and word[0] == 0:
            return None
        return [_spelt(digits).lstrip("0") or "0" for digits in self.split(word)]


class BinarySums(Sums):
    """The length is that of `x+y=`."""

    def __init__(self, task: BinaryAddition) -> None:
        super().__init__(task, 2)
        self._alphabet = task.alphabet

    def case(self, word: Ints) -> Case | None:
        if not (operands := self._operands(word)):
            return None
        prompt, total = "+".join(operands) + "=", sum(int(each, 2) for each in operands)
        return Case.of(len(prompt), *map(self._alphabet.encode, (prompt, f"{total:b}")))

    def sizes(self, length: int) -> Sequence[int]:
        return range((length - 1) // 2, length - 2)

    def viable(self, prefixes: Ints, size: int, length: int) -> Bools:
        """One operand fills the columns, and the other has the digits that are left."""
        read, zeros = prefixes.shape[1], size - (length - 2 - size)
        bits = self.split(prefixes)
        fills = (bits[:, :, 0] == 1) | (size == 1)
        fits = np.asarray(~bits[:, :, :zeros].any(axis=2))
        if zeros < min(read, size - 1):
            fits &= bits[:, :, zeros] == 1
        return np.asarray((fills & fits[::-1]).any(axis=0))


class PaddedSums(Sums):
    def __init__(self, task: Addition) -> None:
        super().__init__(task, 10)
        self._task = task

    def case(self, word: Ints) -> Case | None:
        # Chains at a random place are drawn with any digits, so also with two leading zeros.
        if self._task.spec.inputs != "balanced_carry" and not self._operands(word):
            return None
        prompts, answers = self._task.worked(self.split(word[None]))
        return Case.of(len(word), prompts[0], answers[0])

    def word_of(self, prompt: Numbers) -> Ints:
        return super().word_of(prompt)[1:]


class ColumnSums(Sums):
    def __init__(self, task: ColumnAddition) -> None:
        super().__init__(task, 10)
        self._task = task
        self._may_be_unequal = task.spec.inputs in ("unequal", "nines", "mixed")

    def case(self, word: Ints) -> Case | None:
        operands, task = self._operands(word), self._task
        if not operands or not (self._may_be_unequal or len(operands[0]) == len(operands[1])):
            return None
        return Case.of(len(word), *task.encoded(task.worked(Sum(*operands)), len(word)))


class Products(OneByOne):
    """Every digit of the multiplicand stands with the whole multiplier."""

    def __init__(self, task: Multiplication) -> None:
        self._task = task
        self._least = 10 ** (task.digits - 1)
        super().__init__(10, 9 * self._least)

    def case(self, word: Ints) -> Case | None:
        (digits, multipliers), task = self.split(word), self._task
        if (len(word) > 1 and digits[0] == 0) or np.ptp(multipliers):
            return None
        problem = Product(_spelt(digits), str(self._least + multipliers[0]))
        return Case.of(len(word), *task.encoded(task.worked(problem), len(word)))

    def word_of(self, prompt: Numbers) -> Ints:
        digits = np.array(prompt[: -1 - self._task.digits])
        multiplier = int(_spelt(np.array(prompt[-self._task.digits :])))
        return self.joined([digits, np.full_like(digits, multiplier - self._least)])

    def viable(self, prefixes: Ints, size: int, length: int) -> Bools:
        return np.asarray(np.ptp(self.split(prefixes)[1], axis=1) == 0)

    def repaired(self, words: Ints, rng: np.random.Generator) -> Ints:
        digits, multipliers = self.split(words)
        kept = multipliers[:, rng.integers(words.shape[1]), None]
        return self.joined([digits, np.broadcast_to(kept, digits.shape)])


def _spelt(digits: Ints) -> str:
    return "".join(map(str, digits.tolist()))
