"""Tasks given by a finite automaton, for which it is decided whether a C-RASP program exists."""

from typing import assert_never

from lengthgen.crasp.analysis import measure
from lengthgen.task import claims
from lengthgen.theory.membership import Inside, Outside, Undecided, decide
from lengthgen.verdicts.judge import Evidence, Question, rule, unknown
from lengthgen.verdicts.rules.crasp import covered, fails, generalizes, no_program

_UNREFEREED = (
    "The literature leaves regular languages with positions open. This `fails` verdict relies on "
    "an unrefereed argument, which pads words so that the procedure of Yang et al. (2026) applies."
)


@rule(claims.Decidable, covered)
def decidable(claim: claims.Decidable, question: Question) -> Evidence:
    labelling, model = claim.labelling, question.model
    positions = model.has_absolute_positions
    reads_last_letter = question.task.spec.read_at != "end"
    match decide(labelling, reads_last_letter=reads_last_letter, positions=positions):
        case Inside(program, checked_on, valid_at_marker):
            shape = measure(program)
            reason = (
                f"A {shape.fragment} program of depth {shape.depth} computes it. It matched the "
                f"DFA on {checked_on}."
            )
            return generalizes(question, program, reason, looks_back=not valid_at_marker)
        case Outside(witness) if positions:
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
