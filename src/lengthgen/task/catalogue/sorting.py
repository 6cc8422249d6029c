"""Sorting, without repeats (Huang et al., 2025; Zhou et al., 2024) and with them (Delétang et al.,
2023)."""

from collections.abc import Sequence

import numpy as np

from lengthgen.core.vocabulary import EOS, SEP, Ints
from lengthgen.crasp import Builder, Expression, Program, any_of, count
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import RandomString
from lengthgen.task.catalogue import Entries
from lengthgen.task.catalogue.programs.sort import sort
from lengthgen.task.claims import Claim, Solved
from lengthgen.task.distinct_tokens import DistinctTokens
from lengthgen.task.recipes import Changes, Tuning, sized
from lengthgen.task.sizes import Resizable, first_letters, letters


class Sort(DistinctTokens):
    tuning = Tuning(
        fast=Changes(layers=1, width=64, steps=6_000, muon_rate=0.01, curriculum=0, jitter=True),
        paper=sized(1, 2, 256, 1e-4),
        paper_without_positions=sized(1, 1, 256, 1e-3),
    )

    def __init__(self, spec: TaskSpec) -> None:
        super().__init__(spec, "Distinct numbers out of 150, in ascending order.", 150)
        self.raspl_program = sort

    def answers(self, prompts: Ints) -> Ints:
        return np.sort(prompts, axis=1)

    def claim(self, *, positions: bool) -> Claim:
        return Solved(sort_program(self.numbers))


def sort_program(numbers: Sequence[str]) -> Program:
    """The least number of the prompt that is above the current token."""
    builder = Builder([*numbers, SEP])
    below = builder.letter(SEP)
    found: list[Expression] = []
    for number in numbers:
        letter = builder.letter(number)
        candidate = below & (count(letter) > 0)
        builder.next(number, candidate & ~found[0] if found else candidate)
        comment = (
            None if found else "a number up to this one is present and above the current token"
        )
        found = [builder.rule(f"Found{number}", any_of([*found, candidate]), comment=comment)]
        below = builder.rule(f"UpTo{number}", below | letter)
    builder.next(EOS, ~found[0])
    return builder.build(prune=True)


class BucketSort(RandomString):
    train_length = 20

    def __init__(self, spec: TaskSpec, size: int) -> None:
        super().__init__(spec, f"A string over {size} letters, sorted.", first_letters(size))

    def longest_answer(self, length: int) -> int:
        return length

    def answers(self, prompts: Ints) -> Ints:
        return np.sort(prompts, axis=1)

    def claim(self, *, positions: bool) -> Claim:
        return Solved(bucket_sort_program(self.alphabet.tokens))


def bucket_sort_program(tokens: Sequence[str]) -> Program:
    """The least letter that has been written less often than read."""
    builder = Builder([*tokens, SEP])
    in_prompt = builder.rule("Prompt", count(builder.letter(SEP)) == 0)
    done = ~in_prompt
    for number, token in enumerate(tokens):
        letter = builder.letter(token)
        owed = builder.rule(f"Owed{number}", count(letter & in_prompt) > count(letter & ~in_prompt))
        builder.next(token, done & owed)
        done = builder.rule(f"Done{number}", done & ~owed)
    builder.next(EOS, done)
    return builder.build()


ENTRIES: Entries = {"sort": {"plain": Sort}, "bucket_sort": Resizable(letters(5), plain=BucketSort)}
