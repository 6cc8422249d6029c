"""The algorithmic tasks and the induction family of Huang et al. (2025)."""

import string
from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from lengthgen.core.vocabulary import EOS, Ints
from lengthgen.crasp import parse
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task import algorithmic_programs as programs
from lengthgen.task.base import Decision, Task, refuse_read_at
from lengthgen.task.catalogue.programs.copy_unique import copy_unique
from lengthgen.task.catalogue.programs.sort import sort
from lengthgen.task.claims import Claim, Impossible, Open, Solved
from lengthgen.task.layout import UNSCORED, Continuation, Examples

BITS = ("0", "1")
_FILLER = "_"
_FINITE = (
    "Distinct tokens from a fixed vocabulary make a finite problem, so the verdict concerns the "
    "paper's extension of the task to inputs of unbounded length."
)
COMMUNICATION_BOUND = (
    "In a Limit Transformer, O(log n) bits about the first half of an input determine everything "
    "in the second half."
)


class AlgorithmicTask(Task):
    """A task whose answer the model writes after the prompt."""

    shortest: ClassVar[int] = 1
    separator: ClassVar[bool] = True

    def __init__(
        self, spec: TaskSpec, description: str, letters: Sequence[str], extra: Sequence[str] = ()
    ) -> None:
        refuse_read_at(spec)
        super().__init__(
            spec,
            name=spec.name if spec.format == "plain" else f"{spec.name}:{spec.format}",
            description=description,
            letters=letters,
            answer_tokens=[*extra, EOS],
            layout=Continuation(self.separator),
        )
        self.description += self.remark_on(spec.inputs)

    @abstractmethod
    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples: ...

    def draw(self, length: int, count: int, rng: np.random.Generator, among: range) -> Examples:
        return self._draw(length, count, rng)

    def has_length(self, length: int) -> bool:
        return self.shortest <= length <= (self.longest or length)

    def longest_answer(self, length: int) -> int:
        return 1


def bits_with(ones: Ints, length: int, rng: np.random.Generator) -> Ints:
    """Shuffled bit strings, each with its own number of 1s."""
    return rng.permuted((np.arange(length) < ones[..., None]).astype(np.int64), axis=-1)


def _untied_counts(length: int, shape: tuple[int, ...], rng: np.random.Generator) -> Ints:
    return rng.choice([ones for ones in range(length + 1) if 2 * ones != length], shape)


class BinaryMajority(AlgorithmicTask):
    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec, "The commoner bit of a bit string without ties.", BITS)

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        ones = _untied_counts(length, (count,), rng)
        return Examples(bits_with(ones, length, rng), (2 * ones > length).astype(np.int64)[:, None])

    def claim(self, *, positions: bool) -> Claim:
        return Solved(programs.majority(BITS))

    def decision(self) -> Decision:
        return Decision(*(parse(f"ALPHABET: 0 1\nOut = #1 {each} #0") for each in (">", "!=")))


class InterleavedMajority(AlgorithmicTask):
    _STRANDS = 3

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec, "The commoner bit of each of three interleaved bit strings.", BITS)

    def has_length(self, length: int) -> bool:
        return length > 0 and length % self._STRANDS == 0

    def longest_answer(self, length: int) -> int:
        return self._STRANDS

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        each = length // self._STRANDS
        ones = _untied_counts(each, (count, self._STRANDS), rng)
        prompts = bits_with(ones, each, rng).transpose(0, 2, 1).reshape(count, length)
        return Examples(prompts, (2 * ones > each).astype(np.int64))

    def claim(self, *, positions: bool) -> Claim:
        if positions:
            return Solved(programs.interleaved_majority(self._STRANDS))
        return Open(
            "Huang et al. (2025) found no program without positions, and no proof that none exists."
        )


class Majority(AlgorithmicTask):
    def __init__(self, spec: TaskSpec) -> None:
        description = "The commonest of 26 letters, in a string without ties."
        super().__init__(spec, description, string.ascii_lowercase)

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        letters = len(self.alphabet)
        prompts = np.empty((count, length), np.int64)
        winners = np.empty((count, 1), np.int64)
        tied = np.arange(count)
        # Ends quickly: a draw is free of ties at least once in 26, the worst case being length 2.
        while len(tied):
            prompts[tied] = rng.integers(letters, size=(len(tied), length))
            cells = (prompts[tied] + letters * np.arange(len(tied))[:, None]).ravel()
            tallies = np.bincount(cells, minlength=letters * len(tied)).reshape(-1, letters)
            winners[tied, 0] = tallies.argmax(axis=1)
            tied = tied[(tallies == tallies.max(axis=1, keepdims=True)).sum(axis=1) > 1]
        return Examples(prompts, winners)

    def claim(self, *, positions: bool) -> Claim:
        return Solved(programs.majority(self.alphabet.tokens))


class _DistinctTokens(AlgorithmicTask):
    assumptions = (_FINITE,)

    def __init__(self, spec: TaskSpec, description: str, size: int, fillers: int = 0) -> None:
        self._numbers = [str(number) for number in range(size)]
        self._fillers = fillers
        self.longest = size + fillers
        super().__init__(spec, description, self._numbers + [_FILLER] * bool(fillers))

    def has_length(self, length: int) -> bool:
        return super().has_length(length) and length > self._fillers

    def longest_answer(self, length: int) -> int:
        return length

    def _distinct(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        return rng.random((count, len(self._numbers))).argsort(axis=1)[:, :length]


class Sort(_DistinctTokens):
    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec, "Distinct numbers out of 150, in ascending order.", 150)
        self.raspl_program = sort

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        prompts = self._distinct(length, count, rng)
        return Examples(prompts, np.sort(prompts, axis=1))

    def claim(self, *, positions: bool) -> Claim:
        return Solved(programs.sort(self._numbers))


class Induction(_DistinctTokens):
    """With stride 1 this is unique copy."""

    def __init__(self, spec: TaskSpec, *, stride: int, size: int) -> None:
        which = {1: "A copy", 2: "Every second one", 3: "Every third one"}[stride]
        super().__init__(spec, f"{which} of distinct tokens out of {size}.", size, stride - 1)
        self.stride = stride
        self.train_length = size // 3
        self.raspl_program = copy_unique if stride == 1 else None

    def has_length(self, length: int) -> bool:
        return super().has_length(length) and (length - self._fillers) % self.stride == 0

    def longest_answer(self, length: int) -> int:
        return length // self.stride

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        tokens = self._distinct(length - self._fillers, count, rng)
        fillers = np.full((count, self._fillers), len(self._numbers))
        return Examples(np.hstack([fillers, tokens]), tokens[:, :: self.stride])

    def claim(self, *, positions: bool) -> Claim:
        if positions:
            return Solved(programs.induction(self.alphabet.tokens, self._numbers, self.stride))
        source = "Huang et al. (2025), Lemma 35"
        if self.stride > 1:
            source += ", which covers stride 1; the step to other strides is our own, unrefereed"
        return Impossible(
            "outside-crasp",
            "An induction head must know which token followed another. That would let it test "
            "for a repeated pair such as `bb`, which counting without positions cannot do. "
            "The lemma is not about this finite task: on distinct tokens from a fixed vocabulary "
            "a C-RASP program does exist, with a rule for each token, but it says nothing of "
            "generalization. The verdict is the paper's, for the general induction head.",
            source,
            about="the general induction head, in whose input tokens may repeat",
        )


class CopyWithRepeats(AlgorithmicTask):
    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec, "A copy of a string over two letters.", "ab")

    def longest_answer(self, length: int) -> int:
        return length

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        prompts = rng.integers(2, size=(count, length))
        return Examples(prompts, prompts)

    def claim(self, *, positions: bool) -> Claim:
        argument = f"{COMMUNICATION_BOUND} Copying n letters takes n bits."
        return Impossible("theorem", argument, "Huang et al. (2025), Theorem 12")


class Parity(AlgorithmicTask):
    shortest = 0
    PROOF = Impossible(
        "outside-crasp",
        "On a long enough run of 1s every comparison of counts stops changing, yet the answer "
        "flips with each 1. Positions do not help: padding the bits with 0s makes every "
        "periodic and local test useless.",
        "Huang et al. (2025), Lemmas 37 and 41",
    )

    def __init__(self, spec: TaskSpec) -> None:
        description = "Whether the number of 1s in a bit string is even (`e`) or odd (`o`)."
        super().__init__(spec, description, BITS, extra="eo")

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        ones = rng.integers(length + 1, size=count)
        labels = self.vocabulary.encode(["e", "o"])
        return Examples(bits_with(ones, length, rng), labels[ones % 2, None])

    def claim(self, *, positions: bool) -> Claim:
        return self.PROOF


class BinaryAddition(AlgorithmicTask):
    shortest = 4
    separator = False
    PROOF = Impossible(
        "theorem",
        f"{COMMUNICATION_BOUND} Adding 0 to a number of n digits copies all n.",
        "Huang et al. (2025), Theorem 12",
    )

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
            total = 0
            for operand in (prompt[:plus], prompt[plus + 1 : -1]):
                operand[0] |= len(operand) > 1
                total += int("".join(map(str, operand.tolist())), 2)
            bits = [int(bit) for bit in f"{total:b}"]
            answer[: len(bits)] = bits
        return Examples(prompts, answers)

    def claim(self, *, positions: bool) -> Claim:
        return self.PROOF
