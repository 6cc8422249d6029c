"""Tasks whose prompts repeat no token."""

from collections.abc import Sequence

import numpy as np

from lengthgen.core.vocabulary import Bools, Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.algorithmic import StringTask
from lengthgen.task.claims import Impossible
from lengthgen.task.domain import Case, Domain, Numbers, OneByOne
from lengthgen.task.sizes import Size

FILLER = "_"
DISTINCT = Size("the number of tokens", 150, 6, 1_000)


def no_induction_head(caveat: str = "") -> Impossible:
    return Impossible(
        "outside-crasp",
        "An induction head must know which token followed another. That would let it test "
        "for a repeated pair such as `bb`, which counting without positions cannot do. "
        "The lemma is not about this finite task: on distinct tokens from a fixed vocabulary "
        "a C-RASP program does exist, with a rule for each token, but it says nothing of "
        "generalization. The verdict is the paper's, for the general induction head.",
        f"Huang et al. (2025), Lemma 35{caveat}",
        about="the general induction head, in whose input tokens may repeat",
    )


class DistinctTokens(StringTask):
    """Distinct numbers below `size`, after some fillers."""

    assumptions = (
        "Distinct tokens from a fixed vocabulary make a finite problem, so the verdict concerns "
        "the paper's extension of the task to inputs of unbounded length.",
    )

    def __init__(self, spec: TaskSpec, description: str, size: int, fillers: int = 0) -> None:
        self.numbers = [str(number) for number in range(size)]
        self.fillers = fillers
        self.longest = size + fillers
        super().__init__(spec, description, [*self.numbers, FILLER] if fillers else self.numbers)

    def has_length(self, length: int) -> bool:
        return super().has_length(length) and length > self.fillers

    def longest_answer(self, length: int) -> int:
        return length

    def prompts(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        shuffled = rng.random((count, len(self.numbers))).argsort(axis=1)
        return self.after_fillers(shuffled[:, : length - self.fillers])

    def after_fillers(self, numbers: Ints) -> Ints:
        return np.hstack([np.full((len(numbers), self.fillers), len(self.numbers)), numbers])

    def domain(self, longest: int) -> Domain:
        return _Distinct(self)


class _Distinct(OneByOne):
    """The fillers are not in the word."""

    def __init__(self, task: DistinctTokens) -> None:
        super().__init__(len(task.numbers))
        self._task, self._fillers = task, task.fillers

    def case(self, word: Ints) -> Case | None:
        length = self._fillers + len(word)
        if len(set(word.tolist())) < len(word) or not self._task.has_length(length):
            return None
        prompts = self._task.after_fillers(word[None])
        return Case.of(length, prompts[0], self._task.answers(prompts)[0])

    def word_of(self, prompt: Numbers) -> Ints:
        return super().word_of(prompt[self._fillers :])

    def sizes(self, length: int) -> Sequence[int]:
        return [length - self._fillers]

    def viable(self, prefixes: Ints, size: int, length: int) -> Bools:
        return np.asarray((prefixes[:, :-1] != prefixes[:, -1:]).all(axis=1))

    def repaired(self, words: Ints, rng: np.random.Generator) -> Ints:
        """A repeated number becomes the next free one, so a run turns into neighbours."""
        if words.shape[1] > self.symbols:
            return words
        rows = words.tolist()
        for row, step in zip(rows, rng.choice([-1, 1], len(rows)).tolist(), strict=True):
            taken = set()
            for place, number in enumerate(row):
                while number in taken:
                    number = (number + step) % self.symbols
                taken.add(number)
                row[place] = number
        return np.array(rows, np.int64).reshape(words.shape)
