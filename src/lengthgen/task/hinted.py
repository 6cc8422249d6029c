"""Copying and addition, rewritten with index hints that have gaps."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np

from lengthgen.core.vocabulary import Ints
from lengthgen.raspl.tracing import Function
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.addition import Addition
from lengthgen.task.algorithmic import BinaryAddition
from lengthgen.task.base import Task
from lengthgen.task.catalogue.programs import hinted as programs
from lengthgen.task.claims import Claim, SolvedInRaspl
from lengthgen.task.formats.hints import HINTS
from lengthgen.task.formats.rewritten import HintedRewrite, HintSource, interleaved
from lengthgen.task.layout import UNSCORED, Examples

_HINT_CODES = {hint: code for code, hint in enumerate(HINTS, start=programs.FIRST_HINT)}


def _plain(spec: TaskSpec) -> TaskSpec:
    return spec.model_copy(update={"format": "plain"})


class HintedCopy(HintedRewrite):
    """`h3 a h8 a` is answered by `h3 a h8 a`."""

    raspl_codes = _HINT_CODES

    def __init__(self, spec: TaskSpec, plain: Callable[[TaskSpec], Task]) -> None:
        copy = plain(_plain(spec))
        super().__init__(spec, copy, f"{copy.description} Each letter follows a hint.")
        self.raspl_program = programs.hinted_copy

    def prompt_size(self, length: int) -> int:
        return 2 * length

    def longest_answer(self, length: int) -> int:
        return 2 * length

    def rewrite(self, examples: Examples, hints_for: HintSource) -> Examples:
        count, length = examples.prompts.shape
        hinted = interleaved(hints_for(length, count), examples.prompts)
        return Examples(hinted, hinted)

    def final_answer(self, written: Ints) -> Ints:
        return written[1::2]

    def claim(self, *, positions: bool) -> Claim:
        return SolvedInRaspl(programs.hinted_copy)


class _HintedSum(HintedRewrite):
    """`h8 0 h3 7 + h8 0 h3 5` is answered by `h3 2' h8 1`: a `'` marks a digit that carries."""

    base: ClassVar[int]

    def __init__(self, spec: TaskSpec, plain: Task, summary: str, program: Function) -> None:
        digits = [str(digit) for digit in range(self.base)]
        totals = [*digits, *(f"{digit}'" for digit in digits)]
        description = (
            f"{summary} Each digit follows a hint for its column, the sum is reversed, and `'` "
            f"marks its digits that carry.{self.remark_on(spec.inputs)}"
        )
        super().__init__(spec, plain, description, totals)
        self._totals = self.vocabulary.encode(totals)
        self._program = self.raspl_program = program
        codes = {token: total for total, token in enumerate(totals)}
        self.raspl_codes = {**codes, **dict.fromkeys("+=", programs.PLUS), **_HINT_CODES}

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


class HintedDecimalSum(_HintedSum):
    base = 10
    train_length = Addition.train_length
    longest = len(HINTS) - 1
    inputs = Addition.inputs
    stress_tests = Addition.stress_tests

    def __init__(self, spec: TaskSpec) -> None:
        summary = "The sum of two decimal numbers."
        super().__init__(spec, Addition(_plain(spec)), summary, programs.hinted_sum)

    def longest_answer(self, length: int) -> int:
        return 2 * (length + 1)

    def rewrite(self, examples: Examples, hints_for: HintSource) -> Examples:
        width = examples.answers.shape[1]
        return self._columns(examples.prompts[:, :width], examples.prompts[:, -width:], hints_for)


class HintedBinarySum(_HintedSum):
    """The length is that of the plain prompt, `x+y=`."""

    base = 2

    def __init__(self, spec: TaskSpec) -> None:
        summary = "The sum of two binary numbers."
        super().__init__(spec, BinaryAddition(_plain(spec)), summary, programs.hinted_binary_sum)

    def longest_answer(self, length: int) -> int:
        return 2 * self.plain.longest_answer(length)

    def rewrite(self, examples: Examples, hints_for: HintSource) -> Examples:
        count, length = examples.prompts.shape
        prompts = np.full((count, self.prompt_size(length)), UNSCORED)
        answers = np.full((count, self.longest_answer(length)), UNSCORED)
        pluses = (examples.prompts == self.alphabet["+"]).argmax(axis=1)
        for plus in np.unique(pluses):
            rows = pluses == plus
            operands = examples.prompts[rows, :plus], examples.prompts[rows, plus + 1 : -1]
            width = 1 + max(each.shape[1] for each in operands)
            upper, lower = (np.pad(each, ((0, 0), (width - each.shape[1], 0))) for each in operands)
            for whole, part in zip(
                (prompts, answers), self._columns(upper, lower, hints_for), strict=True
            ):
                whole[rows, : part.shape[1]] = part
        return Examples(prompts, answers)
