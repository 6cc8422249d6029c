"""The one interface that every task has."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple, Self

import numpy as np

from lengthgen import raspl
from lengthgen.automata.dfa import Dfa
from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import HARD
from lengthgen.core.vocabulary import BOS, EOS, SEP, Bools, Ints, Vocabulary
from lengthgen.core.wording import shorten
from lengthgen.crasp import Program
from lengthgen.raspl import Seq
from lengthgen.raspl.tracing import Function
from lengthgen.results.records import Example
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.claims import Claim
from lengthgen.task.distribution import Distribution
from lengthgen.task.domain import Domain
from lengthgen.task.layout import UNSCORED, Batch, Layout
from lengthgen.task.recipes import Changes, Recipe, Tuning


class Baseline(NamedTuple):
    """Another learner's answers to prompts of the training length."""

    name: str
    answers: Callable[[Ints], Ints]


class Decision(NamedTuple):
    """A yes-or-no question about the prompt."""

    language: Dfa | Program
    """The prompts whose answer is yes."""
    promise: Program | None = None
    """The prompts that occur, if not all do."""


class Task(Distribution):
    """A function from prompts to answers, with a distribution of prompts at each length."""

    formats: tuple[str, ...] = ("plain",)
    """The ways to pose this task, of which `spec.format` is one. The default comes first."""
    inputs: Mapping[str, str] = MappingProxyType({})
    """Other distributions of prompts that `spec.inputs` may name, with their descriptions."""
    stress_tests: tuple[str, ...] = ()
    """Those of them on which every trained model is also scored."""
    has_hard_inputs = False
    """Whether its inputs `hard` are lengthgen's own, on which the default recipe trains."""
    members_only = False
    """Whether the prompts are only the words of a language."""
    scores_final_answer = False
    """Whether `final_answer` is scored on its own, on what a model writes unaided."""

    family: str | None = None
    """What papers on methods call tasks of its kind."""
    usual_pe = "none"
    tuning = Tuning()
    has_own_recipe = has_own_train_length = False
    """Whether the user set these with the task, so that a study must leave them as they are."""
    position_numbers: Callable[[Ints], Ints] | None = None
    """For position coupling: from rows of tokens, a number for each that no later token affects."""

    assumptions: tuple[str, ...] = ()
    """What every verdict on this task takes for granted."""
    raspl_program: Function | None = None
    raspl_codes: Mapping[str, int] = MappingProxyType({})
    """The numbers by which the program sees tokens, where not their places in the vocabulary."""
    token_values: Mapping[str, object] = MappingProxyType({})
    """The objects by which a user's code knows the tokens, where not their names."""
    oracle: Callable[[Sequence[int]], list[int] | None] | None = None
    """A user's function from any prompt to its answer, or to None if it is no valid input."""
    copies_by_ngrams = False
    """Whether the answer is made by copying, which goes wrong where an n-gram repeats."""

    def __init__(
        self,
        spec: TaskSpec,
        *,
        name: str,
        description: str,
        letters: Sequence[str],
        answer_tokens: Iterable[str],
        layout: Layout,
    ) -> None:
        if reserved := {BOS, SEP, EOS}.intersection(letters):
            raise LengthgenError(
                f"`{reserved.pop()}` marks a place in a model's input, so it cannot be a letter",
                "rename the letter",
            )
        self.spec = spec
        self.name = name
        self.description = description
        self.summary = description
        """The description, less what differs between the formats of one task."""
        self.layout = layout
        self.alphabet = Vocabulary(letters)
        # Letters come first, so that a word has the same numbers in both vocabularies.
        tokens = dict.fromkeys([*letters, SEP, *answer_tokens, BOS])
        self.vocabulary = Vocabulary(tokens, limit=len(tokens))

    @abstractmethod
    def claim(self, *, positions: bool) -> Claim:
        """The task's program, or the reason that it has none."""

    def domain(self, longest: int) -> Domain | None:
        """The valid inputs up to this length. None if nothing says which prompts are valid."""
        return None

    def recipe(self, name: str, *, positions: bool, fast: Changes | None = None) -> Recipe:
        """The recipe `fast` or `paper`, for a model with a position scheme or without."""
        recipe = self.tuning.changed(fast).recipe(name, positions=positions)
        inputs = recipe.training.inputs
        if self.spec.inputs:  # the user's choice outranks the inputs that a recipe trains on
            inputs = None
        elif name == "fast" and self.has_hard_inputs:
            inputs = inputs or HARD
        return recipe._replace(training=recipe.training.model_copy(update={"inputs": inputs}))

    @property
    def draws_hard_inputs(self) -> bool:
        return self.has_hard_inputs and self.spec.inputs == HARD

    def with_inputs(self, inputs: str | None) -> "Task":
        """The same task on another distribution of prompts."""
        if inputs is None:
            return self
        if inputs not in self.inputs:
            raise LengthgenError(
                f"`{shorten(self.spec.name)}` has no inputs called `{shorten(inputs)}`",
                f"it has: {', '.join(self.inputs)}" if self.inputs else "leave out `--inputs`",
            )
        return self.rebuilt(self.spec.model_copy(update={"inputs": inputs}))

    def rebuilt(self, spec: TaskSpec) -> "Task":
        """The task of a spec that differs from this one's in its inputs."""
        from lengthgen.task.resolve import source_for  # the sources import this module

        return source_for(spec.kind).build(spec)

    def identified(self) -> Self:
        """With a spec that changes if its code does. Finding that takes many calls of the code."""
        return self

    def keep_data(self, directory: Path) -> Path | None:
        """Save what the spec leaves out, where `build` finds it for this directory and its runs."""
        return None

    def decision(self) -> Decision | None:
        """What the task asks, if that is only whether the prompt is in a language."""
        return None

    @cached_property
    def token_codes(self) -> Ints:
        """The number by which a RASP-L program sees each token of the vocabulary."""
        named = {BOS: raspl.BOS, EOS: raspl.EOS, SEP: raspl.SEP, **self.raspl_codes}
        tokens = enumerate(self.vocabulary.tokens)
        return np.array([named.get(token, number) for number, token in tokens])

    def remark_on(self, inputs: str | None) -> str:
        """What another distribution of prompts adds to the description."""
        return f" Inputs `{inputs}`: {self.inputs[inputs]}." if inputs else ""

    def program_outputs(self) -> Mapping[str | None, frozenset[str]]:
        """For each `NEXT` token of a program, or `None` for `Out`, the answers where it holds."""
        return {token: frozenset([token]) for token in self.vocabulary.tokens}

    def is_right(self, chosen: Ints, targets: Ints) -> Bools:
        return np.equal(chosen, targets)

    def final_answer(self, written: Ints) -> Ints:
        """The part that counts, of the tokens before `<eos>`. They may be any tokens, or none."""
        return written

    def is_right_answer(self, found: Ints, right: Ints) -> bool:
        """Whether a model's final answer passes for the right one."""
        return np.array_equal(found, right)

    def ngram_program(self, n: int) -> partial[Seq] | None:
        """A RASP program for the examples in which no line repeats an n-gram."""
        return None

    def baseline(self, train_length: int) -> Baseline | None:
        """A learner to show beside the model in the stress tests."""
        return None

    def prompt_size(self, length: int) -> int:
        return length

    def longest_answer(self, length: int) -> int:
        """The most tokens that a model has to write after a prompt of this length."""
        return 0

    def longest_line(self, length: int) -> int:
        """The most tokens in the prompt or in one line of the answer, up to this length."""
        return max(self.prompt_size(length), self.longest_answer(length))

    def input_size(self, length: int) -> int:
        """The most tokens that a model sees for a prompt of up to this length."""
        opening = self.layout.opening(
            np.zeros((1, self.prompt_size(length)), np.int64), self.vocabulary
        )
        return opening.size + self.longest_answer(length)

    def context_size(self, length: int, window: int = 0) -> int:
        """The most tokens that a model sees at once, on examples of up to this length."""
        return self.input_size(length)

    def require_room(self, length: int, window: int) -> None:
        """Raise unless a model that sees only `window` tokens can answer at this length."""
        if window:
            raise LengthgenError(
                f"`{self.name}` is not a Turing Program, so a window would hide what its answer "
                "needs",
                "leave out `--training.window`",
            )

    def batch(self, length: int, count: int, rng: np.random.Generator, among: range) -> Batch:
        return self.layout.batch(self.draw(length, count, rng, among), self.vocabulary)

    def decode(self, prompt: Ints, answer: Ints) -> Example:
        decode = self.vocabulary.decode
        return Example(
            prompt=decode(prompt[prompt != UNSCORED]), answer=decode(answer[answer != UNSCORED])
        )


def refuse_read_at(spec: TaskSpec) -> None:
    """For a task whose answer the model writes."""
    if spec.read_at is not None:
        raise LengthgenError(
            f"`{spec.name}` is not a language: the model writes its answer after the prompt",
            "leave out `--read-at`",
        )
