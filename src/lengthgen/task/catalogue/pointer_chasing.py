"""Following a chain of pointers to its end."""

from collections.abc import Sequence

import numpy as np

from lengthgen.core.vocabulary import Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import AlgorithmicTask
from lengthgen.task.catalogue import Entries
from lengthgen.task.claims import Claim, Impossible
from lengthgen.task.domain import Case, Domain, OneByOne
from lengthgen.task.layout import Examples
from lengthgen.task.recipes import UNTUNED, Changes
from lengthgen.task.sizes import Resizable, Size, numerals


class PointerChasing(AlgorithmicTask):
    """`3 7 5 1 7 2 1 4 3` has the chains 3, 7, 2 and 5, 1, 4, and asks where 3 leads: to 2.

    With one chain alone, the answer would be the only token that points nowhere.
    """

    usual_pe = "learned"
    train_length = 3
    tuning = UNTUNED.changed(fast=Changes(width=64, steps=8_000))
    assumptions = (
        "Distinct tokens from a fixed vocabulary make a finite problem, so the verdict concerns "
        "the extension of the task to any number of tokens.",
    )

    def __init__(self, spec: TaskSpec, size: int) -> None:
        description = (
            f"Shuffled pairs that make two chains among {size} tokens, and the start of one: its "
            "end. The length is the number of hops."
        )
        super().__init__(spec, description, numerals(size))
        self.longest = size // 2 - 1

    def prompt_size(self, length: int) -> int:
        return 4 * length + 1

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        tokens = rng.random((count, len(self.alphabet))).argsort(axis=1)
        chains = tokens[:, : 2 * (length + 1)].reshape(count, 2, length + 1)
        pairs = np.stack([chains[..., :-1], chains[..., 1:]], axis=-1).reshape(count, -1, 2)
        order = rng.random(pairs.shape[:2]).argsort(axis=1)
        shuffled = np.take_along_axis(pairs, order[..., None], axis=1).reshape(count, -1)
        return Examples(np.hstack([shuffled, chains[:, 0, :1]]), chains[:, 0, -1:])

    def domain(self, longest: int) -> Domain:
        return _Chains(len(self.alphabet))

    def claim(self, *, positions: bool) -> Claim:
        return Impossible(
            "outside-crasp",
            "Telling which of two shuffled chains a token is on is complete for logarithmic space. "
            "A program of fixed depth is a threshold circuit of fixed depth, whatever its tokens.",
            "this assumes that the classes TC0 and L differ",
        )


class _Chains(OneByOne):
    def sizes(self, length: int) -> Sequence[int]:
        return [4 * length + 1]

    def case(self, word: Ints) -> Case | None:
        *pairs, start = word.tolist()
        hops, following = len(pairs) // 4, dict(zip(pairs[::2], pairs[1::2], strict=False))
        chains = {first: [first] for first in following.keys() - following.values()}
        for chain in chains.values():
            while chain[-1] in following and len(chain) <= hops:
                chain.append(following[chain[-1]])
        are_two_chains = len(chains) == 2 and len(set().union(*chains.values())) == 2 * hops + 2
        if len(pairs) % 4 or not are_two_chains or start not in chains:
            return None
        return Case(hops, (*pairs, start), (chains[start][-1],))


ENTRIES: Entries = {
    "pointer_chasing": Resizable(Size("the number of tokens", 24, 20, 1_000), plain=PointerChasing)
}
