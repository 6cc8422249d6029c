"""What other models can express of a finite-state task. No theorem says what they will learn."""

import math
from collections.abc import Callable
from dataclasses import replace

from lengthgen.automata.dfa import Labelling
from lengthgen.automata.graph import ABSENT, components
from lengthgen.automata.learner import Learned
from lengthgen.automata.moore import TooManyStatesError, reachable
from lengthgen.core.vocabulary import EMPTY_WORD
from lengthgen.model.periods import periods_in
from lengthgen.results.records import Prediction
from lengthgen.task import claims
from lengthgen.task.black_box.function import Function
from lengthgen.task.black_box.machine import machine_of
from lengthgen.theory.machine import Machine
from lengthgen.theory.recurrent import find_counter
from lengthgen.verdicts.black_box.analysis import on_time
from lengthgen.verdicts.black_box.machines import labelling_of, with_tests
from lengthgen.verdicts.judge import Evidence, Question, not_covered, rule, unknown
from lengthgen.verdicts.rules.carry_over import carried_over

_NOT_LEARNING = (
    "This is about what the model can express, given enough layers and width at a fixed precision. "
    "No theorem says that training finds it."
)
_DIAGONAL = {"non-negative diagonal recurrence": False, "signed diagonal recurrence": True}
"""Whether each can count modulo powers of 2."""


@rule(object, lambda model: model.family in ("nonlinear recurrence", *_DIAGONAL))
def recurrent(claim: object, question: Question) -> Evidence:
    family = str(question.model.family)

    def judged(labelling: Labelling) -> Evidence:
        if family in _DIAGONAL:
            return _diagonal(labelling, question, is_signed=_DIAGONAL[family])
        reason = "The task is regular, and a recurrent network can follow any finite automaton."
        return _expressed("generalizes", reason, question)

    missing = "Of recurrent models the theory speaks on finite-state tasks only."
    return _of_its_machine(question, judged) or unknown(missing)


@rule(object, lambda model: model.is_transformer and model.positions == "periodic rotations")
def periodic_rotations(claim: object, question: Question) -> Evidence:
    period = math.lcm(*periods_in(dict(question.model.options)))

    def judged(labelling: Labelling) -> Evidence | None:
        if not _is_r_trivial_in_blocks(labelling, period):
            return None
        reason = (
            f"Read in blocks of {period} letters, the task's automaton never returns to a state "
            "that it has left. Periodic rotations express such languages (arXiv:2608.11909)."
        )
        return _expressed("generalizes", reason, question)

    no = carried_over(question)
    return no or _of_its_machine(question, judged) or not_covered(question.model)


def _of_its_machine(
    question: Question, judged: Callable[[Labelling], Evidence | None]
) -> Evidence | None:
    if isinstance(claim := question.task.claim(positions=False), claims.Decidable):
        return judged(claim.labelling)

    def learned(function: Function) -> Evidence | None:
        if not (
            isinstance(found := machine_of(function), Learned) and function.has_bounded_answers
        ):
            return None
        evidence = judged(labelling_of(function, function.draws.at_most(found.machine)))
        is_settled = evidence and evidence.prediction != "unknown"
        return with_tests(evidence, function, found) if evidence and is_settled else evidence

    return on_time(question, learned, ["learning a machine"])


def _diagonal(labelling: Labelling, question: Question, *, is_signed: bool) -> Evidence:
    machine = Machine.of(labelling, reads_last_letter=False)
    counter, is_certain = find_counter(machine, allowing_powers_of_two=is_signed)
    if counter:
        prefix, loop, suffix = (labelling.alphabet.spell(w) or EMPTY_WORD for w in counter[:3])
        witness = (
            f"Between `{prefix}` and `{suffix}`, the answer depends on the repeats of `{loop}` "
            f"modulo {counter.period}."
        )
        reason = (
            "A real diagonal recurrence counts only modulo powers of 2: Grazzi et al. (2025)."
            if is_signed
            else "The task is not star-free, so no diagonal recurrence without negative "
            "eigenvalues computes it: Sarrof et al. (2024)."
        )
        return replace(_expressed("fails", reason, question), witness=witness)
    if not is_certain:
        return unknown(
            "The search for a word that the task counts modulo some number was not final."
        )
    reason = (
        "The task counts modulo powers of 2 at most, so it is a cascade of flip-flops and "
        "parities, each of which one signed layer follows. That step is our own, and unrefereed."
        if is_signed
        else "The task is star-free, and a diagonal recurrence can express every such task: "
        "Sarrof et al. (2024)."
    )
    return _expressed("generalizes", reason, question)


def _is_r_trivial_in_blocks(labelling: Labelling, period: int) -> bool:
    table = Machine.of(labelling, reads_last_letter=False).table

    def step(place: tuple[int, int], letter: int) -> tuple[int, int] | None:
        target = table[place[0]][letter]
        return None if target == ABSENT else (target, (place[1] + 1) % period)

    try:
        product, places = reachable(len(labelling.alphabet), (0, 0), step, most=200_000)
    except TooManyStatesError:
        return False
    return all(sum(places[each][1] == 0 for each in part) <= 1 for part in components(product))


def _expressed(prediction: Prediction, reason: str, question: Question) -> Evidence:
    caveat = (_NOT_LEARNING,) if prediction == "generalizes" else ()
    assumptions = (*question.task.assumptions, *caveat)
    return Evidence(prediction, "expressivity", reason, assumptions=assumptions)
