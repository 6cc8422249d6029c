"""What a user writes to define a task."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from typing_extensions import TypedDict

from lengthgen.core.errors import LengthgenError, located, require_between, require_choice
from lengthgen.core.model_options import ModelOptions, TrainingOptions
from lengthgen.core.options import MAX_MODEL_LENGTH
from lengthgen.crasp import Program, parse
from lengthgen.turing.program import Token, checked_tokens

Sampler: TypeAlias = Callable[[int, np.random.Generator], Iterable[Token]]
Answerer: TypeAlias = Callable[[list[Any]], Iterable[Token] | None]

PLAIN = "plain"
_FUNCTIONS = ("sample", "answer", "labels", "valid", "length", "program", "position_numbers")
_OF_THE_ANSWER: dict[str, Any] = dict.fromkeys(("answer", "labels", "answer_after"))
_OF_THE_PROMPTS: dict[str, Any] = {"valid": None, "length": None, "inputs": {}}
_PROGRAMS: dict[str, Any] = dict.fromkeys(("program", "crasp", "position_numbers"))


class OwnRecipe(TypedDict, total=False):
    """Changes to the `fast` recipe, named as in `train`. A command's own options override them."""

    pe: str
    steps: int
    model: ModelOptions
    training: TrainingOptions


@dataclass(frozen=True, kw_only=True)
class CustomTask:
    """A task of your own. The model sees `<bos> prompt <sep> answer <eos>`.

    Parameters
    ----------
    tokens:
        Every token of prompts and answers. A RASP-L program sees them as they are if all are ints,
        and otherwise by their place in this list.
    sample:
        From a length and a NumPy `Generator`, its only source of randomness, to a prompt.
    answer:
        From a prompt to its answer.
    labels:
        In place of `answer`: from a prompt to one label for each of its tokens. The model sees
        `<bos> prompt`, and gives each label at its token.
    valid:
        Whether a list of tokens is a prompt of the task. Without it, searches and comparisons use
        only what `sample` draws. With it and no `length`, the task gains the inputs `hard`.
    length:
        From a valid prompt to its length. Needed with `valid`, unless the prompts of each length
        have one size, and longer ones are larger.
    program:
        A RASP-L function that predicts each token of the answer and then `EOS`, or each label.
    crasp:
        A C-RASP program, or its text, with a `NEXT` rule for each token that it predicts. For the
        labels 0 and 1, `Out` will do.
    position_numbers:
        For `--pe coupled`: from the tokens of an example, markers and all, to a number for each.
        No number may depend on a later token, or be greater than its token's place.
    name:
        What results call the task.
    recipe:
        Its usual `pe`, `steps`, `model` and `training`, as in `{"model": {"layers": 4}}`.
    formats:
        Other ways to pose the task, by name: each a function that replaces `answer`, or a dict of
        the parameters that differ. The task itself is the format `plain`.
    inputs:
        Other distributions of prompts, by name: each a function like `sample`.
    answer_after:
        In a scratchpad, the token whose last occurrence the final answer follows.
    train_length:
        The longest training input, unless a command says otherwise. By default it is 20, and a
        study shortens it if its models do not fit.
    separator:
        Whether `<sep>` stands between the prompt and the answer.
    """

    tokens: Iterable[Token]
    sample: Sampler
    answer: Answerer | None = None
    labels: Answerer | None = None
    valid: Callable[[list[Any]], object] | None = None
    length: Callable[[list[Any]], int] | None = None
    program: Callable[[Any], Any] | None = None
    crasp: Program | str | None = None
    position_numbers: Callable[[list[Any]], Iterable[int]] | None = None
    name: str | None = None
    recipe: OwnRecipe = field(default_factory=OwnRecipe)
    formats: Mapping[str, Answerer | Mapping[str, Any]] = field(default_factory=dict)
    inputs: Mapping[str, Sampler] = field(default_factory=dict)
    answer_after: Token | None = None
    train_length: int | None = None
    separator: bool = True

    __hash__ = object.__hash__  # its dicts have no hash

    def __post_init__(self) -> None:
        object.__setattr__(self, "tokens", checked_tokens(self.tokens))
        if self.train_length is not None:
            require_between("`train_length`", self.train_length, 1, MAX_MODEL_LENGTH - 1)
        self._check_functions()
        if self.name is not None:
            _require_names("name", [self.name])
        if self.answer_after is not None and (self.labels or self.answer_after not in self.tokens):
            raise LengthgenError("`answer_after` must be a token of what `answer` returns")
        _check_recipe(self.recipe)
        _require_names("inputs", _as_dict("inputs", self.inputs), taken="usual")
        _require_names("formats", _as_dict("formats", self.formats), taken=PLAIN)
        for name, sampler in self.inputs.items():
            if not callable(sampler):
                raise LengthgenError(f"the inputs `{name}` must be a function like `sample`")
        for name in self.formats:
            with located(f"the format `{name}`"):
                self.in_format(name)

    def _check_functions(self) -> None:
        if isinstance(self.program, Program | str):
            raise LengthgenError("`program` must be a function", "give C-RASP as `crasp=`")
        for name in _FUNCTIONS:
            given = getattr(self, name)
            if not callable(given) and (given is not None or name == "sample"):
                raise LengthgenError(f"`{name}` must be a function")
        if (self.answer is None) == (self.labels is None):
            raise LengthgenError("a task needs either `answer` or `labels`")
        if not isinstance(self.crasp, Program | str | None):
            raise LengthgenError(
                "`crasp` must be a C-RASP program or its text",
                "`lengthgen.crasp.load` reads a file",
            )

    @cached_property
    def crasp_program(self) -> Program | None:
        return parse(self.crasp, name="<crasp>") if isinstance(self.crasp, str) else self.crasp

    def in_format(self, format: str) -> "CustomTask":
        """A format inherits nothing that speaks of the answers or the prompts that it replaces."""
        if format == PLAIN:
            return self
        given = self.formats[format]
        changes = {"answer": given} if callable(given) else _as_dict("a format", given)
        for key in changes:
            known = (each.name for each in fields(self) if each.name not in ("name", "formats"))
            require_choice("parameter", key, known)
        dropped: dict[str, Any] = {"formats": {}}
        if changes.keys() & {"answer", "labels"}:
            dropped |= _OF_THE_ANSWER | _PROGRAMS
        if "sample" in changes:
            dropped |= _OF_THE_PROMPTS | _PROGRAMS
        if changes.keys() & {"tokens", "separator"}:
            dropped |= _PROGRAMS
        return replace(self, **dropped | changes)


def _as_dict(what: str, given: object) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise LengthgenError(f"{what} must be a dict, not a `{type(given).__name__}`")
    return dict(given)


def _require_names(parameter: str, names: Iterable[object], taken: str | None = None) -> None:
    """A command line has to be able to say them."""
    for name in names:
        if not (isinstance(name, str) and name.isidentifier()):
            raise LengthgenError(
                f"{name!r} in `{parameter}` is not a name", "use letters, digits and `_`"
            )
        if name == taken:
            raise LengthgenError(
                f"`{name}` in `{parameter}` stands for the task itself", "rename it"
            )


def _check_recipe(recipe: object) -> None:
    """Its values are checked with the rest of a run's settings."""
    parts = _as_dict("`recipe`", recipe)
    for key in parts:
        require_choice("part of a recipe", key, OwnRecipe.__annotations__)
    for part, options in (("model", ModelOptions), ("training", TrainingOptions)):
        for key in _as_dict(f"the recipe's `{part}`", parts.get(part, {})):
            require_choice(f"{part} option", key, options.__annotations__)
