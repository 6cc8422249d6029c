"""Copying: of distinct tokens and of bits (Huang et al., 2025), and of letters (Jelassi et al.,
2024)."""

import string
from collections.abc import Callable, Sequence
from functools import partial
from types import MappingProxyType

import numpy as np

from lengthgen.core.vocabulary import EOS, SEP, Ints
from lengthgen.crasp import Builder, Expression, Program, any_of, count, where
from lengthgen.crasp.expression import weighted_sum
from lengthgen.raspl import Seq
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task import coupling
from lengthgen.task.algorithmic import RandomString, too_much_to_remember
from lengthgen.task.base import Task
from lengthgen.task.catalogue import Entries
from lengthgen.task.catalogue.programs import hinted
from lengthgen.task.catalogue.programs.copy_unique import copy_unique
from lengthgen.task.claims import Claim, Solved, SolvedInRaspl
from lengthgen.task.distinct_tokens import DISTINCT, DistinctTokens, no_induction_head
from lengthgen.task.formats.hints import HINTS
from lengthgen.task.formats.rewritten import (
    LOOK_UP,
    HintedRewrite,
    HintSource,
    interleaved,
    plain_spec,
)
from lengthgen.task.formats.trace import (
    ALL_INPUTS,
    MUST_COPY,
    NGRAMS_FAST,
    NGRAMS_PAPER,
    REPEATS,
    of_few_tokens,
    plant_repeats,
)
from lengthgen.task.layout import Examples
from lengthgen.task.recipes import Changes, Tuning, sized
from lengthgen.task.sizes import Resizable, first_letters, letters
from lengthgen.turing.copying import copy

_FEW_LETTERS = (4, 16)
_INDUCTION = Changes(heads=1, width=64, steps=8_000, jitter=True)
_STRIDED = Changes(steps=10_000, batch_size=64, lengths_per_batch=8, curriculum=0, weight_decay=0.2)
"""Short inputs have so few answers that a model learns their places, and stays with that."""


class Induction(DistinctTokens):
    """With stride 1 this is unique copy."""

    def __init__(self, spec: TaskSpec, size: int, stride: int, tuning: Tuning) -> None:
        which = {1: "A copy", 2: "Every second one", 3: "Every third one"}[stride]
        super().__init__(spec, f"{which} of distinct tokens out of {size}.", size, stride - 1)
        self.stride = stride
        if stride == 1:
            self.position_numbers = coupling.forwards(self.vocabulary)
        self.train_length = size // 3
        self.tuning = tuning.changed(_INDUCTION if stride == 1 else _INDUCTION | _STRIDED)
        self.raspl_program = copy_unique if stride == 1 else None

    def has_length(self, length: int) -> bool:
        return super().has_length(length) and (length - self.fillers) % self.stride == 0

    def longest_answer(self, length: int) -> int:
        return length // self.stride

    def answers(self, prompts: Ints) -> Ints:
        return prompts[:, self.fillers :: self.stride]

    def claim(self, *, positions: bool) -> Claim:
        if positions:
            return Solved(induction_program(self.alphabet.tokens, self.numbers, self.stride))
        caveat = ", which covers stride 1; the step to other strides is our own, unrefereed"
        return no_induction_head(caveat if self.stride > 1 else "")


class _Copy(RandomString):
    family = "copying"

    def __init__(self, spec: TaskSpec, description: str, letters: Sequence[str]) -> None:
        super().__init__(spec, description, letters)
        self.position_numbers = coupling.forwards(self.vocabulary)

    def longest_answer(self, length: int) -> int:
        return length

    def answers(self, prompts: Ints) -> Ints:
        return prompts


class CopyWithRepeats(_Copy):
    tuning = Tuning(paper=sized(4, 4, 256, 1e-3))

    def __init__(self, spec: TaskSpec, size: int) -> None:
        super().__init__(spec, f"A copy of a string over {size} letters.", first_letters(size))

    def claim(self, *, positions: bool) -> Claim:
        return too_much_to_remember("Copying n letters takes n bits.")


class CopyLetters(_Copy):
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
    tuning = Tuning(NGRAMS_FAST, NGRAMS_PAPER).changed(
        fast=Changes(
            layers=2,
            heads=6,
            windowed_heads=5,
            width=96,
            steps=2_000,
            examples=1_000,
            inputs="mixed",
        ),
        # The model and the optimizer of Jelassi et al.
        paper=Changes(
            steps=30_000,
            batch_size=64,
            lengths_per_batch=64,
            learning_rate=5e-5,
            warmup_steps=300,
            packed=True,
            examples=1_280,
            lengths=(50, 100),
        ),
    )

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec, "A copy of a string over 26 letters.", string.ascii_lowercase)

    def prompts(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        prompts = super().prompts(length, count, rng)
        if self.spec.inputs:
            for prompt in prompts:
                if self.spec.inputs == "mixed":
                    prompt[:] = of_few_tokens(len(self.alphabet), _FEW_LETTERS, length, rng)
                plant_repeats(prompt, rng)
        return prompts

    def ngram_program(self, n: int) -> partial[Seq]:
        return partial(copy, n=n, newline=len(self.alphabet))

    def claim(self, *, positions: bool) -> Claim:
        return MUST_COPY


class HintedCopy(HintedRewrite):
    """`h3 a h8 a` is answered by `h3 a h8 a`."""

    def __init__(self, spec: TaskSpec, kind: Callable[[TaskSpec], Task]) -> None:
        plain = kind(plain_spec(spec))
        super().__init__(spec, plain, f"{plain.description} Each letter follows a hint.")
        if plain.copies_by_ngrams:  # repeats and windows matter to n-grams, and not to hints
            self.inputs, self.tuning = {}, Tuning(LOOK_UP)
        self.raspl_program = hinted.hinted_copy
        self.raspl_codes = {hint: code for code, hint in enumerate(HINTS, start=hinted.FIRST_HINT)}

    def prompt_size(self, length: int) -> int:
        return 2 * length

    def longest_answer(self, length: int) -> int:
        return 2 * length

    def rewrite(self, examples: Examples, hints_for: HintSource) -> Examples:
        count, length = examples.prompts.shape
        prompts = interleaved(hints_for(length, count), examples.prompts)
        return Examples(prompts, prompts)

    def final_answer(self, written: Ints) -> Ints:
        return written[1::2]

    def claim(self, *, positions: bool) -> Claim:
        return SolvedInRaspl(hinted.hinted_copy)


def induction_program(alphabet: Sequence[str], copied: Sequence[str], stride: int) -> Program:
    """The token that stood `stride` places after the current one, in the prompt.

    A rule for each pair of tokens would do. Comparing tokens by binary codes needs far fewer.
    """
    builder = Builder([*alphabet, SEP])
    in_prompt = builder.rule("Prompt", count(builder.letter(SEP)) == 0)
    bits, bits_before = [], []
    for place in range(len(alphabet).bit_length()):
        having_it = (token for code, token in enumerate(alphabet, start=1) if code >> place & 1)
        comment = None if place else f"tokens have codes from 1 up; {SEP} and the start have 0"
        bit = builder.rule(f"Bit{place}", any_of(map(builder.letter, having_it)), comment=comment)
        bits.append(bit)
        bits_before.append(builder.rule(f"Before{place}", count(bit, back=stride) == 1))
    current = builder.rule("Code", _from_bits([where(bit, 1, 0) for bit in bits]))
    for token in [*copied, SEP]:
        there = builder.letter(token) if token == SEP else builder.letter(token) & in_prompt
        code_before = _from_bits([count(there & bit) for bit in bits_before])
        builder.next(EOS if token == SEP else token, (count(there) > 0) & (code_before == current))
    return builder.build()


def _from_bits(bits: Sequence[Expression]) -> Expression:
    return weighted_sum((2**place, bit) for place, bit in enumerate(bits))


def _induction(stride: int, size: int, learned: Changes, nope: Changes) -> Entries:
    protocol = Changes(warmup_steps=1_500, dropout=0.1, examples=5_000)
    tuning = Tuning(paper=protocol | learned, paper_without_positions=protocol | nope)
    make = partial(Induction, stride=stride, size=size, tuning=tuning)
    return {f"induction_stride{stride}_max{size}": {"plain": make}}


def _hinted_with_repeats(spec: TaskSpec, size: int) -> Task:
    return HintedCopy(spec, partial(CopyWithRepeats, size=size))


_UNIQUE = Tuning(paper=sized(2, 1, 64, 1e-3), paper_without_positions=sized(4, 4, 256, 1e-3))

ENTRIES: Entries = {
    "copy_unique": Resizable(DISTINCT, plain=partial(Induction, stride=1, tuning=_UNIQUE)),
    "copy_repeat": Resizable(letters(2), plain=CopyWithRepeats, hints=_hinted_with_repeats),
    "copy_letters": {"plain": CopyLetters, "hints": partial(HintedCopy, kind=CopyLetters)},
    **_induction(1, 150, sized(2, 1, 64, 1e-3), sized(5, 2, 512, 1e-3)),
    **_induction(2, 150, sized(2, 1, 256, 1e-4), sized(5, 4, 256, 1e-3)),
    **_induction(3, 150, sized(2, 1, 256, 1e-3), sized(5, 4, 256, 1e-3) | Changes(dropout=0)),
    **_induction(1, 384, sized(2, 1, 64, 1e-3), sized(5, 1, 512, 1e-3)),
    **_induction(2, 384, sized(2, 1, 256, 1e-3), sized(5, 2, 512, 1e-3)),
    **_induction(3, 384, sized(2, 1, 256, 1e-3), sized(5, 2, 512, 1e-3)),
}
