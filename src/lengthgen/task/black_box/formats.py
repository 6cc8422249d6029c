"""The formats that a function gains once its machine is known."""

from lengthgen.automata.learner import Learned, NotLearned
from lengthgen.core.budget import OutOfBudgetError
from lengthgen.core.deadline import within
from lengthgen.core.errors import LengthgenError
from lengthgen.task.base import Task
from lengthgen.task.black_box.function import function_of
from lengthgen.task.black_box.machine import machine_of
from lengthgen.task.sources.finite_machine import FiniteMachine

MACHINE_FORMATS = ("transitions", "scratchpad")
_SECONDS = 30


def learned_machine(task: Task) -> FiniteMachine:
    """On the inputs that the task draws."""
    try:
        found = within(_SECONDS, lambda: _learned(task))
    except OutOfBudgetError:
        found = NotLearned(None, f"{_SECONDS} s of calling it were not enough")
    if isinstance(found, NotLearned):
        raise LengthgenError(f"no finite-state machine was found for `{task.name}`: {found.reason}")
    description = f"one that gave the function's answers on {found.tests:,} words"
    return FiniteMachine.of(found.machine, task.name, description)


def _learned(task: Task) -> Learned | NotLearned:
    function = function_of(task)
    if function is None or not function.has_bounded_answers:
        return NotLearned(None, "its answers grow with its prompts")
    if isinstance(found := machine_of(function), NotLearned):
        return found
    return Learned(function.draws.at_most(found.machine), found.tests, found.longest)
