"""Tasks whose answer the model writes after the prompt."""

from abc import abstractmethod
from collections.abc import Sequence
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from lengthgen.core.options import HARD
from lengthgen.core.vocabulary import EOS, Bools, Ints
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task, refuse_read_at
from lengthgen.task.claims import Impossible
from lengthgen.task.domain import Domain, Strings
from lengthgen.task.hard_inputs import PATTERNED, with_patterns
from lengthgen.task.layout import Continuation, Examples

BITS = ("0", "1")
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

    def final_answer(self, written: Ints) -> Ints:
        """Any tokens before the last are a scratchpad, unless a task says otherwise."""
        return written[-1:] if self.scores_final_answer else written


class StringTask(AlgorithmicTask):
    """The prompt is one string of letters. Training and the search for errors share `answers`."""

    @abstractmethod
    def prompts(self, length: int, count: int, rng: np.random.Generator) -> Ints: ...

    @abstractmethod
    def answers(self, prompts: Ints) -> Ints:
        """For valid prompts of one length. Short rows are padded with `UNSCORED`."""

    def valid(self, prompts: Ints) -> Bools:
        return np.ones(len(prompts), bool)

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        prompts = self.prompts(length, count, rng)
        return Examples(prompts, self.answers(prompts))

    def domain(self, longest: int) -> Domain:
        return Strings(len(self.alphabet), self.answers, self.valid)


class CountingTask(StringTask):
    """The answer depends on the counts of letters, so near ties and long runs are the hard part."""

    inputs = MappingProxyType({HARD: PATTERNED})
    stress_tests, has_hard_inputs = (HARD,), True

    def _draw(self, length: int, count: int, rng: np.random.Generator) -> Examples:
        prompts = self.prompts(length, count, rng)
        if self.draws_hard_inputs:
            changed = with_patterns(prompts, np.arange(len(self.alphabet)), rng)
            prompts = np.where(self.valid(changed)[:, None], changed, prompts)
        return Examples(prompts, self.answers(prompts))


class RandomString(StringTask):
    """Every string is a prompt, and as likely as any other of its length."""

    def prompts(self, length: int, count: int, rng: np.random.Generator) -> Ints:
        return rng.integers(len(self.alphabet), size=(count, length))


def too_much_to_remember(why: str) -> Impossible:
    return Impossible("theorem", f"{COMMUNICATION_BOUND} {why}", "Huang et al. (2025), Theorem 12")


def bits_with(ones: Ints, length: int, rng: np.random.Generator) -> Ints:
    """Shuffled bit strings, each with its own number of 1s."""
    return rng.permuted((np.arange(length) < ones[..., None]).astype(np.int64), axis=-1)
