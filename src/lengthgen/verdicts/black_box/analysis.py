"""The steps that are tried on a function, in order. The quick ones come first."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from lengthgen.automata.learner import Learned, NotLearned
from lengthgen.core.budget import OutOfBudgetError
from lengthgen.core.deadline import within
from lengthgen.core.wording import counted, enumerated
from lengthgen.crasp import Program
from lengthgen.crasp.analysis import measure
from lengthgen.task.algorithmic import COMMUNICATION_BOUND
from lengthgen.task.black_box.function import Function, UnusableFunctionError, function_of
from lengthgen.task.black_box.machine import machine_of, small_machine_of
from lengthgen.verdicts.agreement import Mismatch, compare
from lengthgen.verdicts.black_box import machines, programs
from lengthgen.verdicts.black_box.memory import exponential_memory
from lengthgen.verdicts.black_box.periodicity import slowing_changes
from lengthgen.verdicts.black_box.restriction import restricted_machines
from lengthgen.verdicts.crasp_agreement import wrong_rows
from lengthgen.verdicts.evidence import fails, generalizes, no_program
from lengthgen.verdicts.judge import Evidence, Question, Unusable, unknown

_FINITE = (
    "The task's prompts stop growing, so it is a finite problem. The verdict concerns its "
    "extension to any number of distinct tokens."
)


def analysed(question: Question, *, only_no: bool = False) -> Evidence | None:
    """None if the task cannot answer words of our choosing."""
    analysis = _Analysis(question, only_no)
    return on_time(question, analysis.run, analysis.tried)


def on_time(
    question: Question, step: Callable[[Function], Evidence | None], tried: list[str]
) -> Evidence | None:
    """`tried` is what the step has begun by the time that it is stopped."""

    def run() -> Evidence | None:
        function = function_of(question.task)
        return step(function) if function else None

    try:
        return within(question.seconds, run)
    except UnusableFunctionError as error:
        return Unusable("unknown", "none", f"The function was called, but {error.message}.")
    except OutOfBudgetError:
        late = f"The {question.seconds:g} s of `--timeout` ran out while " + (
            f"trying {tried[-1]}." if tried else "drawing prompts and calling the function on them."
        )
        earlier = f" Before that came {enumerated(tried[:-1])}." if tried[1:] else ""
        return Unusable("unknown", "none", late + earlier)


class _Analysis:
    def __init__(self, question: Question, only_no: bool) -> None:
        self._question, self._only_no = question, only_no
        self.tried: list[str] = []

    def run(self, function: Function) -> Evidence:
        steps: dict[str, Callable[[Function], Evidence | None]] = {
            "counting what must be remembered": self._memory,
            "learning a small machine": partial(self._machine, small_machine_of),
            "following long runs of one letter": self._runs,
            "learning machines on parts of its inputs": partial(self._restrictions, False),
        }
        if not self._only_no:
            steps |= {"well-known programs": self._well_known, "fitting a program": self._fitted}
        if not function.is_finite:
            steps["learning a large machine"] = self._large_machine
            steps["learning one on a large part"] = partial(self._restrictions, True)
        for name, step in steps.items():
            self.tried.append(name)
            if evidence := step(function):
                return evidence
        return unknown(f"Calling the function did not settle it. Tried: {enumerated(self.tried)}.")

    def _memory(self, function: Function) -> Evidence | None:
        if (growth := exponential_memory(function)) is None:
            return None
        reason = (
            "No Limit Transformer computes a function that must tell exponentially many prefixes "
            "apart: Huang et al. (2025), Theorem 12."
        )
        tested = f"Tested, not proved: their number goes on growing exponentially. {growth.tested}"
        witness, assumed = (
            f"{COMMUNICATION_BOUND} {growth.proved}",
            machines.inputs_assumed(function),
        )
        return fails(self._question, "theorem", reason, witness, tested, *assumed)

    def _machine(
        self, learn: Callable[[Function], Learned | NotLearned], function: Function
    ) -> Evidence | None:
        found = learn(function)
        if not isinstance(found, Learned):
            self.tried[-1] += f" ({found.reason})"
            return None
        self.tried[-1] += (
            f" (one of {counted(len(found.machine), 'state')} fits, but decides nothing)"
        )
        no = machines.refutation(function, found, self._question)
        return no or (
            None if self._only_no else machines.affirmation(function, found, self._question)
        )

    def _large_machine(self, function: Function) -> Evidence | None:
        if isinstance(small_machine_of(function), Learned):
            return None
        return self._machine(machine_of, function)

    def _runs(self, function: Function) -> Evidence | None:
        if (witness := slowing_changes(function)) is None:
            return None
        reason = (
            f"{no_program(self._question.model)} computes an answer that never becomes periodic "
            "along a run of one letter, by an unrefereed argument of our own."
        )
        tested = "Tested, not proved: the answer goes on changing in this way."
        assumed = machines.inputs_assumed(function)
        return fails(self._question, "outside-crasp", reason, witness, tested, *assumed)

    def _restrictions(self, is_large: bool, function: Function) -> Evidence | None:
        if function.is_finite or isinstance(small_machine_of(function), Learned):
            return None
        found = (
            machines.refutation(function, learned, self._question, where)
            for learned, where in restricted_machines(function, is_large=is_large)
        )
        return next(filter(None, found), None)

    def _well_known(self, function: Function) -> Evidence | None:
        positions = self._question.model.has_absolute_positions
        known = programs.well_known_programs(function, positions=positions)
        return next(filter(None, (self._checked(function, each) for each in known)), None)

    def _fitted(self, function: Function) -> Evidence | None:
        for positions in dict.fromkeys([False, self._question.model.has_absolute_positions]):
            found = programs.fitted_program(function, positions=positions)
            if found and (evidence := self._checked(function, *found)):
                return evidence
        return None

    def _checked(self, function: Function, program: Program, *more: str) -> Evidence | None:
        """On the task's own examples too, in the layout that a model gets."""
        question, check = self._question, partial(wrong_rows, program, function.task)
        compared = compare(check, function.task, question.train_length)
        if isinstance(compared, Mismatch) or any(len(check(e)) for e in function.long_examples()):
            return None
        shape = measure(program)
        reason = f"Proved: a {shape.fragment} program of depth {shape.depth} generalizes."
        tested = (
            "Tested, not proved: the task is this program. They agreed on "
            f"{', and on '.join([*more, compared.checked_on])}."
        )
        evidence = generalizes(question, program, reason, tested, looks_back=False)
        if function.is_finite:
            return replace(evidence, assumptions=(*evidence.assumptions, _FINITE))
        return evidence
