"""What the ideal learner needs for a task, in words and as part of a study."""

from typing import NamedTuple

from lengthgen.core.budget import Budget
from lengthgen.core.errors import LengthgenError
from lengthgen.core.wording import shorten
from lengthgen.results.records import Verdict
from lengthgen.results.settings import RunSettings
from lengthgen.synthesis.example_files import MAX_LETTERS
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.ideal import IdealLength, ideal_length
from lengthgen.synthesis.search import QUICK_WORK, Search
from lengthgen.synthesis.teachers import Target
from lengthgen.synthesis.trees import Tree, tree_of
from lengthgen.synthesis.writing import program_of
from lengthgen.task.base import Task
from lengthgen.verdicts.model_class import model_class

SCHEMES = ("none", "learned")
_SECONDS_AT_MOST = 20
"""A guard against the verifier. The search itself stops after a fixed amount of work."""


class IdealLearner(NamedTuple):
    length: int | None = None
    program: str | None = None
    summary: str | None = None


def _target(task: Task) -> Target | None:
    if (decision := task.decision()) is None:
        return None
    if decision.promise is None:
        return Target(task.alphabet, decision.language)
    return Target(task.alphabet, decision.language, tree_of(decision.promise))


def ideal_learner(task: Task, settings: RunSettings, verdict: Verdict) -> IdealLearner:
    """Nothing, unless the task is a yes-or-no question with a C-RASP program."""
    # Only a transformer that the theory covers gets this basis.
    if verdict.basis != "program" or len(task.alphabet) > MAX_LETTERS:
        return IdealLearner()
    try:
        return _search(task, target, settings) if (target := _target(task)) else IdealLearner()
    except LengthgenError as error:  # a limit of the verifier must not cost the study its report
        return IdealLearner(summary=f"The ideal learner could not be followed: {error.message}.")


def _search(task: Task, target: Target, settings: RunSettings) -> IdealLearner:
    positions = model_class(settings.pe).has_absolute_positions
    search = Search(Grammar(task.alphabet.tokens, positions), target)
    budget = Budget(_SECONDS_AT_MOST, QUICK_WORK)
    search.climb(budget)
    if search.minimal:  # only the ties are left, which is worth more work
        budget = Budget(_SECONDS_AT_MOST, 2 * QUICK_WORK)
    length = ideal_length(search, target, budget)
    summary = describe_length(length, search)
    if not length.exact:
        stop = "is beyond a quick search" if budget.is_out_of_work else "was not found in time"
        summary += f" The exact length {stop}; `lengthgen learn` can search for longer."
    if length.at_least > settings.train_length:
        summary += (
            f" Training here stopped at length {settings.train_length}, too short even for it."
        )
    elif length.exact:
        summary += f" Training here went up to length {settings.train_length}."
    program = str(program_of(search.best, search.alphabet)) if search.best else None
    return IdealLearner(length.at_least if length.exact else None, program, summary)


def describe_length(length: IdealLength, search: Search) -> str:
    if length.exact:
        text = (
            f"The ideal learner is right once it has seen all words up to length {length.at_least}."
        )
    elif length.at_least:
        text = f"The ideal learner needs all words up to length {length.at_least} at least."
    else:
        return "Nothing is known of the length that the ideal learner needs."
    if length.rival and length.at_least:
        tree, word = length.rival
        rules = one_line(tree, search)
        spelt = shorten(search.alphabet.spell(word))
        text += f" On shorter ones `{rules}` fits and is no larger, but it is wrong on `{spelt}`."
    return text


def one_line(tree: Tree, search: Search) -> str:
    return "; ".join(str(program_of(tree, search.alphabet)).splitlines()[1:])
