"""A user's `CustomTask` as a task."""

import inspect
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from typing import Any, Self, cast

import numpy as np
from pydantic import ValidationError

from lengthgen import crasp, raspl
from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import HARD
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.user_code import UserCode, blaming, error_at
from lengthgen.core.vocabulary import EOS, Ints
from lengthgen.core.wording import listing, shorten
from lengthgen.raspl.graph import VALUE_LIMIT
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task import coupling
from lengthgen.task.base import Task
from lengthgen.task.claims import Claim, Open, Solved, SolvedInRaspl
from lengthgen.task.domain import Domain
from lengthgen.task.hard_inputs import PATTERNED
from lengthgen.task.layout import UNSCORED, Continuation, Examples, Labels, padded
from lengthgen.task.recipes import UNTUNED, Changes, Tuning
from lengthgen.task.sources.custom import PLAIN, CustomTask, OwnRecipe
from lengthgen.task.sources.made_up import ValidPrompts, answer_if_valid, patterned_examples
from lengthgen.task.sources.probing import identified, sampled, spaced

_TRAIN_LENGTH = 20
_MAX_RETURNED = 1_000_000
_SIZING_EXAMPLES = 3_000
_SIZING_MARGIN = 1.25


class PythonTask(Task):
    def __init__(self, spec: TaskSpec, given: CustomTask, code: UserCode) -> None:
        self.code = code
        self.definition = definition = given.in_format(spec.format or PLAIN)
        self.given, self.formats = given, (PLAIN, *given.formats)
        self.answerer = definition.answer or definition.labels
        self.sampler = definition.inputs.get(spec.inputs or "", definition.sample)
        self.inputs = {name: _summary(name, each) for name, each in definition.inputs.items()}
        if definition.valid and not definition.length and HARD not in self.inputs:
            self.inputs[HARD], self.stress_tests, self.has_hard_inputs = PATTERNED, (HARD,), True
        self._tokens = list(definition.tokens)
        self._numbers = {token: number for number, token in enumerate(self._tokens)}
        names = [str(token) for token in self._tokens]
        name, description = given.name or spec.name, "A task defined in Python"
        if definition.labels:
            description += ", with a label at each position"
        super().__init__(
            spec,
            name=name if definition is given else f"{name}:{spec.format}",
            description=f"{description}, over the tokens {listing(names)}."
            + self.remark_on(spec.inputs),
            letters=names,
            answer_tokens=[] if definition.labels else [EOS],
            layout=Labels("last", every_prefix=True)
            if definition.labels
            else Continuation(definition.separator),
        )
        self.train_length = definition.train_length or _TRAIN_LENGTH
        self.has_own_train_length = definition.train_length is not None
        self.has_own_recipe = bool(definition.recipe.keys() - {"pe"})
        self.usual_pe = definition.recipe.get("pe", "learned")
        self.tuning = _tuning(definition.recipe)
        self.token_values = dict(zip(names, self._tokens, strict=True))
        self.oracle = partial(answer_if_valid, self) if definition.valid else None
        self.scores_final_answer = definition.answer_after is not None
        self.raspl_program = definition.program
        self.raspl_codes = dict(zip(names, self._raspl_numbers(), strict=True))
        self.crasp_program = self._crasp_program()
        self._sizes = cache(self._estimate_sizes)
        if definition.position_numbers:
            values = [self.token_values.get(name, name) for name in self.vocabulary.tokens]
            self.position_numbers = coupling.row_by_row(definition.position_numbers, values)

    def identified(self) -> Self:
        self.spec = identified(self, self.code, self.sampler)
        return self

    def _raspl_numbers(self) -> list[int]:
        numbers = [int(token) for token in self._tokens if not isinstance(token, str)]
        if len(numbers) < len(self._tokens):
            return list(range(len(self._tokens)))
        reserved = {raspl.BOS, raspl.EOS, raspl.SEP}
        if self.raspl_program and any(n in reserved or abs(n) >= VALUE_LIMIT for n in numbers):
            raise LengthgenError(
                "a program's tokens must be below 2^31, and not -1, -2 or -3, which are the markers"
            )
        return numbers

    def _crasp_program(self) -> crasp.Program | None:
        if (program := self.definition.crasp_program) is None:
            return None
        if foreign := [each for each in program.predicted if each not in self.vocabulary]:
            raise LengthgenError(
                f"the C-RASP program predicts `{foreign[0]}`, which is not among the tokens"
            )
        says_whether = program.kind == "language" and "1" in self.alphabet
        if not (program.predicted or (says_whether and self.definition.labels)):
            raise LengthgenError(
                "the C-RASP program needs a `NEXT` rule for each token that it predicts",
                "`Out` can only stand for the `labels` 0 and 1",
            )
        return program

    def rebuilt(self, spec: TaskSpec) -> Task:
        task = PythonTask(spec, self.given, self.code)
        return task.identified() if spec.digest else task

    def has_length(self, length: int) -> bool:
        return length > 0

    def draw(self, length: int, count: int, rng: np.random.Generator, among: range) -> Examples:
        self.code.require_held_data()
        prompts, answers = [], []
        for _ in range(count):
            prompts.append(self.draw_prompt(length, rng))
            answers.append(self._answer_to_drawn(prompts[-1]))
        if self.draws_hard_inputs:
            for row, prompt, answer in patterned_examples(self, prompts, rng):
                prompts[row], answers[row] = prompt, answer
        if self.definition.labels and len(sizes := set(map(len, prompts))) > 1:
            raise error_at(
                self.sampler,
                f"`sample` drew {min(sizes)} and {max(sizes)} tokens at length {length}",
                "with `labels`, the prompts of one length must have one size",
            )
        return Examples(padded(prompts), padded(answers))

    def draw_prompt(self, length: int, rng: np.random.Generator) -> list[int]:
        prompt = sampled(self.sampler, length, rng)
        with blaming(self.sampler, f"sampling at length {length}"):
            return self._encode(prompt, "`sample`")

    def _answer_to_drawn(self, prompt: Sequence[int]) -> list[int]:
        if (answer := self.answer_to(prompt)) is None:
            raise error_at(
                self.answerer,
                f"`answer` returned None for `{self.shown(prompt)}`, which `sample` drew",
            )
        return answer

    def answer_to(self, prompt: Sequence[int]) -> list[int] | None:
        function, labels = self.answerer, self.definition.labels
        assert function is not None
        with blaming(function, f"answering `{self.shown(prompt)}`"):
            if (found := function(self.as_defined(prompt))) is None:
                return None
            answer = self._encode(found, "`labels`" if labels else "`answer`")
            if labels and not 0 < len(prompt) == len(answer):
                raise LengthgenError(
                    f"`labels` returned {len(answer)} labels for the {len(prompt)} tokens of "
                    f"`{self.shown(prompt)}`",
                    "a prompt needs at least one token, and each token one label",
                )
            return answer

    def as_defined(self, numbers: Sequence[int]) -> list[Any]:
        return [self._tokens[number] for number in numbers]

    def shown(self, prompt: Sequence[int]) -> str:
        return shorten(self.alphabet.spell(prompt[:60]))

    def _encode(self, tokens: Any, source: str) -> list[int]:
        is_one_token = isinstance(tokens, str) and len(tokens) > 1 and tokens in self._numbers
        if is_one_token or not isinstance(tokens, Iterable):
            raise LengthgenError(
                f"{source} must return a list of tokens, not {shorten(repr(tokens))}"
            )
        listed = list(islice(tokens, _MAX_RETURNED + 1))
        if len(listed) > _MAX_RETURNED:
            raise LengthgenError(f"{source} returned more than {_MAX_RETURNED:,} tokens")
        try:
            return [self._numbers[token] for token in listed]
        except KeyError as error:
            raise LengthgenError(
                f"{source} returned {shorten(repr(error.args[0]))}, which is not among the tokens",
                "add it to `tokens`",
            ) from None

    def final_answer(self, written: Ints) -> Ints:
        if self.definition.answer_after is None:
            return written
        marks = np.flatnonzero(written == self._numbers[self.definition.answer_after])
        return written[marks[-1] + 1 :] if len(marks) else written

    def _estimate_sizes(self, length: int) -> tuple[int, int]:
        """The longest prompt and answer. If they vary, an estimate with room to spare."""
        rng = generator(Stream.CHECK, length)
        lengths = spaced(max(1, length))
        drawn = [self.draw(n, _SIZING_EXAMPLES // len(lengths), rng, range(0)) for n in lengths]
        prompt, answer = (
            math.ceil(max(map(_room_for, parts))) for parts in zip(*drawn, strict=True)
        )
        return prompt, answer

    def require_testable(self, lengths: range) -> None:
        self.draw(lengths[-1], 1, generator(Stream.CHECK), lengths)

    def prompt_size(self, length: int) -> int:
        return self._sizes(length)[0]

    def longest_answer(self, length: int) -> int:
        return 0 if self.definition.labels else self._sizes(length)[1]

    def domain(self, longest: int) -> Domain | None:
        return ValidPrompts(self, longest) if self.definition.valid else None

    def program_outputs(self) -> Mapping[str | None, frozenset[str]]:
        if self.crasp_program and not self.crasp_program.predicted:
            return {None: frozenset(["1"])}
        return super().program_outputs()

    def claim(self, *, positions: bool) -> Claim:
        if self.crasp_program:
            return Solved(self.crasp_program)
        if self.raspl_program:
            return SolvedInRaspl(self.raspl_program)
        return Open("The task has no program in C-RASP or RASP-L.")


def _tuning(recipe: OwnRecipe) -> Tuning:
    changes = cast(Changes, {**recipe.get("model", {}), **recipe.get("training", {})})
    if "steps" in recipe:
        changes["steps"] = recipe["steps"]
    tuning = Tuning(fast=changes) if changes else UNTUNED
    try:
        tuning.recipe("fast", positions=True)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = ": ".join([*map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")])
        raise LengthgenError(f"in the task's `recipe`, {cause}") from None
    return tuning


def _room_for(rows: Ints) -> float:
    return float(rows.shape[1] * (_SIZING_MARGIN if (rows == UNSCORED).any() else 1))


def _summary(name: str, sampler: object) -> str:
    documented = inspect.isfunction(sampler) and inspect.getdoc(sampler)
    return (
        documented.splitlines()[0].rstrip(".") if documented else f"as its sampler `{name}` draws"
    )
