"""What the tasks of arithmetic share: hinted sums, worked columns, and the inputs of a sum."""

import string
from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from lengthgen.core.vocabulary import Ints
from lengthgen.raspl.tracing import Function
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import COMMUNICATION_BOUND
from lengthgen.task.base import Task
from lengthgen.task.catalogue.programs import hinted as programs
from lengthgen.task.claims import Claim, Impossible, SolvedInRaspl
from lengthgen.task.domain import Case, Numbers, OneByOne
from lengthgen.task.formats.hints import HINTS
from lengthgen.task.formats.rewritten import HintedRewrite, HintSource, interleaved
from lengthgen.task.formats.trace import MUST_COPY, LinedTask, of_few_tokens
from lengthgen.task.layout import Examples
from lengthgen.task.patterns import places
from lengthgen.task.recipes import Changes
from lengthgen.turing import arithmetic
from lengthgen.turing.arithmetic import MARKED_DIGITS, USED_UP, Problem

SUM_PROOF = Impossible(
    "theorem",
    f"{COMMUNICATION_BOUND} Adding 0 to a number of n digits copies all n.",
    "Huang et al. (2025), Theorem 12",
)
WITH_WORKING = {
    "scratchpad": " First come the carry and the digit of each column.",
    "turing": " A line for each column copies the digits that are left and the result so far.",
}
_FEW_DIGITS = (3, 7)
_SHARE_OF_FEW = 0.6
FEW_DIGITS = "{:.0%} of prompts use only {} to {} of the digits".format(_SHARE_OF_FEW, *_FEW_DIGITS)


class HintedSum(HintedRewrite):
    """`h8 0 h3 7 + h8 0 h3 5` is answered by `h3 2' h8 1`: a `'` marks a digit that carries."""

    base: ClassVar[int]
    padding = 1

    def __init__(self, spec: TaskSpec, plain: Task, summary: str, program: Function) -> None:
        digits = [str(digit) for digit in range(self.base)]
        totals = [*digits, *(f"{digit}'" for digit in digits)]
        description = (
            f"{summary} Each digit follows a hint for its column, the sum is reversed, and `'` "
            "marks its digits that carry."
        )
        super().__init__(spec, plain, description, totals)
        self._totals = self.vocabulary.encode(totals)
        self._program = self.raspl_program = program
        codes = {token: total for total, token in enumerate(totals)}
        hints = {hint: code for code, hint in enumerate(HINTS, start=programs.FIRST_HINT)}
        self.raspl_codes = codes | dict.fromkeys("+=", programs.PLUS) | hints

    def prompt_size(self, length: int) -> int:
        return 2 * self.longest_answer(length) + 1

    def _columns(self, upper: Ints, lower: Ints, hints_for: HintSource) -> Examples:
        """From operands of one width, each with a leading 0."""
        count, width = upper.shape
        hints = hints_for(width, count)
        totals = (upper + lower)[:, ::-1]
        for column in range(1, width):
            totals[:, column] += totals[:, column - 1] // self.base
        first, second = (interleaved(hints[:, ::-1], digits) for digits in (upper, lower))
        prompts = np.hstack([first, np.full((count, 1), self.alphabet["+"]), second])
        return Examples(prompts, interleaved(hints, self._totals[totals]))

    def final_answer(self, written: Ints) -> Ints:
        digits = np.arange(len(self.vocabulary))
        digits[self._totals] = np.tile(self._totals[: self.base], 2)
        return digits[written[1::2][::-1]]

    def claim(self, *, positions: bool) -> Claim:
        return SolvedInRaspl(self._program)


class ColumnArithmetic(LinedTask):
    """A calculation in the formats of Hou et al. (2025)."""

    tuning = LinedTask.tuning.changed(
        fast=Changes(steps=12_000, inputs="few_digits"), paper=Changes(lengths=(50, 100))
    )

    def __init__(self, spec: TaskSpec, summary: str, sign: str, marks: str = "") -> None:
        extra = {"scratchpad": "(,)", "turing": f"(,){MARKED_DIGITS}{USED_UP}{marks}"}
        super().__init__(spec, summary, string.digits + sign, extra.get(str(spec.format), ""))
        self.scores_final_answer = spec.format in WITH_WORKING

    @abstractmethod
    def _problem(self, length: int, rng: np.random.Generator) -> Problem: ...

    @abstractmethod
    def _largest(self, length: int) -> Problem: ...

    def _digits(self, count: int, rng: np.random.Generator) -> Ints:
        """Few digits make a short line repeat n-grams as often as a long one does."""
        if self.spec.inputs == "few_digits" and rng.random() < _SHARE_OF_FEW:
            return of_few_tokens(10, _FEW_DIGITS, count, rng)
        return rng.integers(10, size=count)

    def _lines(self, length: int, rng: np.random.Generator) -> Iterator[str]:
        return self.worked(self._problem(length, rng))

    def _widest(self, length: int) -> Iterator[str]:
        return self.worked(self._largest(length))

    def worked(self, problem: Problem) -> Iterator[str]:
        yield str(problem)
        if self.spec.format == "turing":
            yield from arithmetic.turing_lines(problem)
        elif self.spec.format == "scratchpad":
            yield from arithmetic.scratchpad_lines(problem)
        else:
            yield arithmetic.result(problem)

    def case(self, problem: Problem, length: int) -> Case:
        return Case.of(length, *self.encoded(self.worked(problem), length))

    def claim(self, *, positions: bool) -> Claim:
        return MUST_COPY


class Sums(OneByOne):
    """A symbol is a column of digits, the most significant first."""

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
        return [as_text(digits).lstrip("0") or "0" for digits in self.split(word)]


def as_text(digits: Ints) -> str:
    return "".join(map(str, digits.tolist()))


def number_text(digits: Ints, rng: np.random.Generator) -> str:
    """The digits as text, with another in place of a leading 0."""
    if len(digits) > 1 and digits[0] == 0:
        digits[0] = rng.integers(1, 10)
    return as_text(digits)
