"""Sorting, from Huang et al. (2025) and Zhou et al. (2024)."""

from collections.abc import Sequence

import numpy as np

from lengthgen.core.vocabulary import EOS, SEP, Ints
from lengthgen.crasp import Builder, Expression, Program, any_of, count
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.catalogue import Entries
from lengthgen.task.catalogue.programs.sort import sort
from lengthgen.task.claims import Claim, Solved
from lengthgen.task.distinct_tokens import DistinctTokens
from lengthgen.task.recipes import Changes, Tuning, sized


class Sort(DistinctTokens):
    tuning = Tuning(
        fast=Changes(layers=1, width=64, steps=6_000, muon_rate=0.01, curriculum=0),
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


ENTRIES: Entries = {"sort": {"plain": Sort}}
