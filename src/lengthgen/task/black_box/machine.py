"""The finite-state machine of a function, if it has a small one."""

from functools import lru_cache

from lengthgen.automata.graph import Table
from lengthgen.automata.learner import (
    MAX_LEARNED_STATES,
    Learned,
    NotLearned,
    Oracle,
    learn_machine,
)
from lengthgen.core.budget import Budget
from lengthgen.task.black_box.function import Function

_WORK = 7_000_000
"""About as many letters are asked about."""
_MOST_LETTERS, _FEW_STATES = 128, 40


def oracle_of(function: Function) -> Oracle:
    """Where answers grow with the prompt, no machine gives more than their start."""
    return function if function.has_bounded_answers else function.first_tokens


def machine_of(function: Function) -> Learned | NotLearned:
    small = small_machine_of(function)
    return small if isinstance(small, Learned) else _learned(function, MAX_LEARNED_STATES)


def small_machine_of(function: Function) -> Learned | NotLearned:
    """A counter takes the learner seconds to follow to its cap, and this far no time."""
    return _learned(function, _FEW_STATES)


@lru_cache(maxsize=4)
def _learned(function: Function, most: int) -> Learned | NotLearned:
    if function.is_finite:
        return NotLearned(None, "its prompts stop growing, so any machine could be made to fit")
    if len(function.alphabet) > _MOST_LETTERS:
        return NotLearned(None, f"its prompts have more than {_MOST_LETTERS} distinct tokens")

    def learn(within: Table | None) -> Learned | NotLearned:
        oracle, budget, drawn = oracle_of(function), Budget(work=_WORK), function.draws.all
        return learn_machine(
            oracle, function.alphabet, budget, max_states=most, examples=drawn, within=within
        )

    found = learn(None)
    if isinstance(found, NotLearned) and found.closest and function.draws.binding:
        # It may be finite on what the sampler draws, as a walk is that stays within bounds.
        drawn = function.draws.at_most(found.closest)
        if 2 * len(drawn) < len(found.closest) and None not in map(drawn, function.draws.all):
            return learn(drawn.table)
    return found
