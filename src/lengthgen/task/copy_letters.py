"""The copy task of Jelassi et al. (2024)."""

import string
from functools import partial
from types import MappingProxyType

import numpy as np

from lengthgen.raspl import Seq
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import AlgorithmicTask
from lengthgen.task.claims import Claim
from lengthgen.task.formats.trace import (
    ALL_INPUTS,
    MUST_COPY,
    REPEATS,
    of_few_tokens,
    plant_repeats,
)
from lengthgen.task.layout import Examples
from lengthgen.turing.copying import copy

_FEW_LETTERS = (4, 16)


class CopyLetters(AlgorithmicTask):
    usual_pe = "hard_alibi"
    train_length = 30
    copies_by_ngrams = True
    assumptions = (ALL_INPUTS,)
    inputs = MappingProxyType(
        {
            **REPEATS,
            "mixed": "`repeats`, and each prompt uses only {} to {} of the letters".format(
                *_FEW_LETTERS
            ),
        }
    )

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec, "A copy of a string over 26 letters.", string.ascii_lowercase)

    def longest_answer(self, length: int) -> int:
        return length

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        prompts = rng.integers(len(self.alphabet), size=(count, length))
        for prompt in prompts if self.spec.inputs else ():
            if self.spec.inputs == "mixed":
                prompt[:] = of_few_tokens(len(self.alphabet), _FEW_LETTERS, length, rng)
            plant_repeats(prompt, rng)
        return Examples(prompts, prompts)

    def ngram_program(self, n: int) -> partial[Seq]:
        return partial(copy, n=n, newline=len(self.alphabet))

    def claim(self, *, positions: bool) -> Claim:
        return MUST_COPY
