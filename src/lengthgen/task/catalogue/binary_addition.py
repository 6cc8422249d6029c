"""Binary addition, from Huang et al. (2025), and the same with index hints."""

from collections.abc import Iterable, Sequence

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import AlgorithmicTask
from lengthgen.task.catalogue import Entries
from lengthgen.task.catalogue.programs import hinted
from lengthgen.task.claims import Claim
from lengthgen.task.domain import Case, Domain, Numbers
from lengthgen.task.formats.arithmetic import SUM_PROOF, HintedSum, Sums, as_text
from lengthgen.task.formats.rewritten import HintSource, plain_spec
from lengthgen.task.layout import UNSCORED, Examples
from lengthgen.task.recipes import Tuning, huang_large


class BinaryAddition(AlgorithmicTask):
    """The length is that of `x+y=`."""

    shortest = 4
    separator = False
    tuning = Tuning(paper=huang_large(1e-4))

    def __init__(self, spec: TaskSpec) -> None:
        description = "The sum after `x+y=`, in binary with the high bit first."
        super().__init__(spec, description, "01+=")

    def longest_answer(self, length: int) -> int:
        return max(0, length - 2)

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        prompts = rng.integers(2, size=(count, length))
        answers = np.full((count, self.longest_answer(length)), UNSCORED)
        prompts[:, -1] = self.alphabet["="]
        pluses = rng.integers(1, length - 2, size=count)
        for prompt, answer, plus in zip(prompts, answers, pluses, strict=True):
            prompt[plus] = self.alphabet["+"]
            operands = prompt[:plus], prompt[plus + 1 : -1]
            for operand in operands:
                operand[0] |= len(operand) > 1
            total = _total(map(as_text, operands))
            answer[: len(total)] = total
        return Examples(prompts, answers)

    def domain(self, longest: int) -> Domain:
        return _BinarySums(self)

    def claim(self, *, positions: bool) -> Claim:
        return SUM_PROOF


def _total(operands: Iterable[str]) -> Numbers:
    return tuple(map(int, f"{sum(int(each, 2) for each in operands):b}"))


class HintedBinarySum(HintedSum):
    """The length is that of the plain prompt, `x+y=`."""

    base = 2

    def __init__(self, spec: TaskSpec) -> None:
        summary = "The sum of two binary numbers."
        super().__init__(spec, BinaryAddition(plain_spec(spec)), summary, hinted.hinted_binary_sum)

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


class _BinarySums(Sums):
    def __init__(self, task: BinaryAddition) -> None:
        super().__init__(task, 2)
        self._alphabet = task.alphabet

    def case(self, word: Ints) -> Case | None:
        if not (operands := self._operands(word)):
            return None
        prompt = self._alphabet.encode("+".join(operands) + "=").tolist()
        return Case(len(prompt), tuple(prompt), _total(operands))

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


ENTRIES: Entries = {"binary_addition": {"plain": BinaryAddition, "hints_carry": HintedBinarySum}}
