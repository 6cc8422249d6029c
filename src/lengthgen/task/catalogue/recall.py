"""Multi-query associative recall, from Arora et al. (2024)."""

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.crasp import Builder, Program, all_of, any_of, count
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task, refuse_read_at
from lengthgen.task.catalogue import Entries
from lengthgen.task.catalogue.programs.neighbours import neighbour_is
from lengthgen.task.claims import Claim, Open, Solved
from lengthgen.task.domain import Domain, Strings
from lengthgen.task.layout import Examples, Labels
from lengthgen.task.recipes import Changes, Tuning
from lengthgen.task.sizes import Resizable, Size

_NO_QUERY = "-"
_TOKENS_PER_PAIR = 8
_GAP_POWER = -0.99


class MultiQueryRecall(Task):
    """Key-value pairs, and then each key once more, among values as noise. A recurring key is
    labelled with its value, and every other token with `-`."""

    usual_pe = "learned"
    train_length = 48
    tuning = Tuning(fast=Changes(width=64))
    assumptions = (
        "Distinct keys from a fixed vocabulary make a finite problem, so the verdict concerns the "
        "extension of the task to any number of keys.",
    )

    def __init__(self, spec: TaskSpec, size: int) -> None:
        refuse_read_at(spec)
        self._keys, self._values = ([f"{kind}{n}" for n in range(size)] for kind in "kv")
        self._size = size
        self.longest = _TOKENS_PER_PAIR * size
        self.train_length = min(self.train_length, self.longest // 3)
        super().__init__(
            spec,
            name=spec.name,
            description=f"The value of each recurring key, out of {size} keys and {size} values.",
            letters=[*self._keys, *self._values],
            answer_tokens=[_NO_QUERY],
            layout=Labels("last", every_prefix=True),
        )

    def has_length(self, length: int) -> bool:
        return 4 <= length <= _TOKENS_PER_PAIR * self._size and length % 2 == 0

    def draw(self, length: int, count: int, rng: np.random.Generator, among: range) -> Examples:
        pairs, rows = max(1, length // _TOKENS_PER_PAIR), np.arange(count)[:, None]
        keys, values = rng.random((2, count, self._size)).argsort(axis=2)[:, :, :pairs]
        # The largest of log-weight plus Gumbel noise are a weighted draw without replacement.
        log_weights = _GAP_POWER * np.log(np.arange(1, length // 2 - pairs + 1))
        slots = (-log_weights - rng.gumbel(size=(count, len(log_weights)))).argsort(axis=1)
        prompts = self._size + rng.integers(self._size, size=(count, length))
        prompts[:, : 2 * pairs : 2], prompts[:, 1 : 2 * pairs : 2] = keys, self._size + values
        prompts[rows, 2 * (pairs + slots[:, :pairs])] = keys
        return Examples(prompts, self._labels(prompts))

    def _first_places(self, prompts: Ints) -> Ints:
        """For each token, where it first occurs in its row."""
        rows, length = np.arange(len(prompts))[:, None], prompts.shape[1]
        first = np.full((len(prompts), len(self.alphabet)), length)
        np.minimum.at(first, (rows, prompts), np.arange(length))
        return first[rows, prompts]

    def _labels(self, prompts: Ints) -> Ints:
        first = self._first_places(prompts)
        recurs = (prompts < self._size) & (first < np.arange(prompts.shape[1]))
        values = np.take_along_axis(prompts, first + recurs, axis=1)
        return np.where(recurs, values, self.vocabulary[_NO_QUERY])

    def _valid(self, prompts: Ints) -> Bools:
        """Distinct keys with a value each, and later only values and those keys, at even places."""
        length = prompts.shape[1]
        places, is_key = np.arange(length), prompts < self._size
        stored = (places < 2 * max(1, length // _TOKENS_PER_PAIR)) & (places % 2 == 0)
        is_new = is_key & (self._first_places(prompts) == places)
        well_placed = (is_new == stored) & ~(is_key & (places % 2 == 1))
        return np.asarray(well_placed.all(axis=1) & self.has_length(length))

    def domain(self, longest: int) -> Domain:
        return Strings(len(self.alphabet), self._labels, self._valid)

    def claim(self, *, positions: bool) -> Claim:
        if positions:
            return Solved(self._program())
        return Open(
            "Without positions, the known program has a rule for each key. Distinct keys make the "
            "task finite, so such a program exists in any case, and predicts nothing."
        )

    def _program(self) -> Program:
        builder = Builder(self.alphabet.tokens)
        keys = map(builder.letter, self._keys)
        recurs = builder.rule("Recurs", any_of(key & (count(key) > 1) for key in keys))
        after = neighbour_is(builder, self._values, self._keys, left=False)
        for value in self._values:
            builder.next(value, all_of([recurs, after[value]]))
        builder.next(_NO_QUERY, ~recurs)
        return builder.build()


ENTRIES: Entries = {
    "multi_query_recall": Resizable(
        Size("the number of keys", 32, 2, 4_096), plain=MultiQueryRecall
    )
}
