"""Finds the rule for a claim about a task and a class of models.

Every module of `verdicts.rules` is loaded, so a new kind of claim or of model needs one new file.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, TypeAlias, TypeVar

from lengthgen.results.records import Basis, Prediction
from lengthgen.task.base import Task
from lengthgen.verdicts import rules
from lengthgen.verdicts.model_class import ModelClass

C = TypeVar("C")

DEFAULT_SECONDS = 8


class Question(NamedTuple):
    """Will such a model, trained on the task up to one length, be right up to the other?"""

    task: Task
    model: ModelClass
    train_length: int
    test_length: int
    seconds: float = DEFAULT_SECONDS
    """For calling a function that has no program."""


@dataclass(frozen=True)
class Evidence:
    """What a rule concludes: the fields of a `Verdict` that do not restate the question."""

    prediction: Prediction
    basis: Basis
    reason: str
    program: str | None = None
    witness: str | None = None
    assumptions: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class Unusable(Evidence):
    """The task's function is slow, random or raises, so nothing more is asked of it."""


Rule: TypeAlias = Callable[[C, Question], Evidence]
Coverage: TypeAlias = Callable[[ModelClass], bool]

_RULES: list[tuple[type, Coverage, Rule[Any]]] = []


def rule(claim: type[C], covers: Coverage) -> Callable[[Rule[C]], Rule[C]]:
    """Register a rule. No two rules for one kind of claim may cover the same models.

    A rule for `object` takes every claim, before any other rule.
    """

    def register(function: Rule[C]) -> Rule[C]:
        _RULES.append((claim, covers, function))
        return function

    return register


def judge(claim: object, question: Question) -> Evidence:
    _load_rules()
    for kind, covers, function in sorted(_RULES, key=lambda each: each[0] is not object):
        if isinstance(claim, kind) and covers(question.model):
            return function(claim, question)
    return not_covered(question.model)


def not_covered(model: ModelClass) -> Evidence:
    if model.is_transformer:
        return unknown("The theory covers `none` and `learned` positions only.")
    return unknown(f"The theory covers the transformer only, and says nothing of `{model.arch}`.")


def unknown(reason: str, *, program: str | None = None, witness: str | None = None) -> Evidence:
    return Evidence("unknown", "none", reason, program, witness)


@cache
def _load_rules() -> None:
    for module in pkgutil.iter_modules(rules.__path__):
        import_module(f"{rules.__name__}.{module.name}")
