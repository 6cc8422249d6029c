"""Whether a C-RASP program follows an automaton, and the evidence that this gives."""

from typing import assert_never

from lengthgen.automata.dfa import Labelling
from lengthgen.crasp.analysis import measure
from lengthgen.theory.membership import Inside, Outside, Undecided, decide
from lengthgen.verdicts.evidence import fails, generalizes, no_program
from lengthgen.verdicts.judge import Evidence, Question, unknown

_UNREFEREED = (
    "The literature leaves regular languages with positions open. This `fails` verdict relies on "
    "an unrefereed argument, which pads words so that the procedure of Yang et al. (2026) applies."
)


def decided(labelling: Labelling, question: Question) -> Inside | Outside | Undecided:
    at_letter, positions = (
        question.task.spec.read_at != "end",
        question.model.has_absolute_positions,
    )
    return decide(labelling, reads_last_letter=at_letter, positions=positions)


def evidence_from(
    outcome: Inside | Outside | Undecided, labelling: Labelling, question: Question
) -> Evidence:
    model = question.model
    match outcome:
        case Inside(program, checked_on, valid_at_marker):
            shape = measure(program)
            reason = (
                f"A {shape.fragment} program of depth {shape.depth} computes it. It matched the "
                f"DFA on {checked_on}."
            )
            return generalizes(question, program, reason, looks_back=not valid_at_marker)
        case Outside(witness) if model.has_absolute_positions:
            reason = f"{no_program(model)} computes it, by an unrefereed argument of our own."
            return fails(question, "outside-crasp", reason, witness.explain(labelling), _UNREFEREED)
        case Outside(witness):
            method = "the decision procedure of Yang et al. (2026)"
            reason = f"{no_program(model)} computes it, by {method}."
            return fails(question, "outside-crasp", reason, witness.explain(labelling))
        case Undecided(searched):
            return unknown(f"Not decided: {searched}.")
        case other:
            assert_never(other)
