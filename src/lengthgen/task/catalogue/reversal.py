"""Reversal, with repeats (Delétang et al., 2023) and without (Jobanputra et al., 2025)."""

from lengthgen.core.vocabulary import EOS, SEP, Ints
from lengthgen.crasp import Builder
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task import coupling
from lengthgen.task.algorithmic import RandomString, too_much_to_remember
from lengthgen.task.catalogue import Entries
from lengthgen.task.catalogue.programs.neighbours import neighbour_is
from lengthgen.task.claims import Claim, Solved
from lengthgen.task.distinct_tokens import DISTINCT, DistinctTokens, no_induction_head
from lengthgen.task.recipes import Changes, Tuning, sized
from lengthgen.task.sizes import Resizable, first_letters, letters


class Reverse(RandomString):
    family = "reversal"
    train_length = 20
    tuning = Tuning(fast=Changes(layers=3, heads=4, width=64), paper=sized(4, 4, 256, 1e-3))

    def __init__(self, spec: TaskSpec, size: int) -> None:
        super().__init__(spec, f"A string over {size} letters, backwards.", first_letters(size))
        self.position_numbers = coupling.backwards(self.vocabulary)

    def longest_answer(self, length: int) -> int:
        return length

    def answers(self, prompts: Ints) -> Ints:
        return prompts[:, ::-1]

    def claim(self, *, positions: bool) -> Claim:
        return too_much_to_remember("Reversing n letters takes n bits.")


class ReverseUnique(DistinctTokens):
    usual_pe = "learned"
    tuning = Tuning(fast=Changes(heads=1, width=64, steps=8_000), paper=sized(2, 4, 64, 1e-3))

    def __init__(self, spec: TaskSpec, size: int) -> None:
        super().__init__(spec, f"Distinct tokens out of {size}, backwards.", size)
        self.train_length = size // 3
        self.position_numbers = coupling.backwards(self.vocabulary)

    def answers(self, prompts: Ints) -> Ints:
        return prompts[:, ::-1]

    def claim(self, *, positions: bool) -> Claim:
        if not positions:
            return no_induction_head(", for forward copying; the step back is our own, unrefereed")
        builder = Builder([*self.numbers, SEP])
        before = neighbour_is(builder, self.numbers, [*self.numbers, SEP], left=True)
        for token, condition in before.items():
            builder.next(token or EOS, condition)
        return Solved(builder.build())


ENTRIES: Entries = {
    "reverse": Resizable(letters(2), plain=Reverse),
    "reverse_unique": Resizable(DISTINCT, plain=ReverseUnique),
}
