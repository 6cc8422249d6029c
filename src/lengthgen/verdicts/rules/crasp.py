"""Claims that a task has a C-RASP program, or has none, and what follows by Huang et al. (2025)."""

from dataclasses import replace
from functools import partial

from lengthgen.automata.dfa import Dfa
from lengthgen.core.wording import counted, elided
from lengthgen.crasp.analysis import measure
from lengthgen.task import claims
from lengthgen.task.formats.regular import RegularLanguage
from lengthgen.verdicts.agreement import Mismatch, compare, quick_compare
from lengthgen.verdicts.black_box.analysis import analysed
from lengthgen.verdicts.crasp_agreement import wrong_rows
from lengthgen.verdicts.evidence import fails, generalizes, no_program
from lengthgen.verdicts.judge import Evidence, Question, judge, rule, unknown
from lengthgen.verdicts.model_class import ModelClass
from lengthgen.verification.finite import unrolled


def covered(model: ModelClass) -> bool:
    return model.has_crasp_theory


@rule(claims.Solved, covered)
def solved(claim: claims.Solved, question: Question) -> Evidence:
    task, program = question.task, claim.program
    tested = "It is the program that defines the task."
    if not claim.defines_task:
        # The test suite checks the catalogue's programs in depth. Nothing else checks a user's.
        check = quick_compare if task.spec.kind == "catalogue" else compare
        compared = check(partial(wrong_rows, program, task), task, question.train_length)
        if isinstance(compared, Mismatch):
            reason = "The C-RASP program does not compute the task."
            return unknown(reason, witness=_explain(compared, question))
        tested = f"It matched the task on {compared.checked_on}."

    shape = measure(program)
    if not question.model.has_absolute_positions:
        if shape.needs:
            reason = f"The program is in {shape.fragment}, which takes positions."
            return _by_another(claim, f"{reason} Another might do without them.", question)
        if task.spec.read_at == "end" and shape.tests_current_letter:
            reason = (
                "The program's answer tests the last letter, which an end marker cannot see "
                "without positions. Another program might not need to."
            )
            return _by_another(claim, reason, question)
    reason = f"A {shape.fragment} program of depth {shape.depth} computes it. {tested}"
    looks_back = bool(shape.tests_current_letter or shape.needs)
    return generalizes(question, program, reason, looks_back=looks_back)


def _by_another(claim: claims.Solved, reason: str, question: Question) -> Evidence:
    """A program that defines the task may be a finite automaton, for which that is decided."""
    if claim.defines_task and claim.program.kind == "language":
        table, accepting, exact_up_to = unrolled(claim.program, question.task.alphabet.tokens)
        if exact_up_to is None:
            dfa = Dfa(question.task.alphabet, table, accepting)
            labelling = RegularLanguage(dfa, "").labelling("recognition")
            found = judge(claims.Decidable(labelling), question)
            finite = f"The program is a finite automaton of {counted(len(dfa), 'state')}."
            return replace(found, reason=f"{finite} {found.reason}")
    return judge(claims.Open(reason), question)


@rule(claims.Impossible, covered)
def impossible(claim: claims.Impossible, question: Question) -> Evidence:
    none = "No Limit Transformer" if claim.basis == "theorem" else no_program(question.model)
    reason = f"{none} computes {claim.about}: {claim.source}."
    return fails(question, claim.basis, reason, claim.argument)


@rule(claims.Open, covered)
def still_open(claim: claims.Open, question: Question) -> Evidence:
    if (found := analysed(question)) is None:
        return unknown(claim.reason)
    if found.prediction == "unknown":
        return replace(found, reason=f"{claim.reason} {found.reason}")
    return found


def _explain(mismatch: Mismatch, question: Question) -> str:
    example = question.task.decode(mismatch.prompt, mismatch.answer)
    prompt, answer = (elided(" ".join(part), 400) for part in (example.prompt, example.answer))
    return (
        f"{mismatch.opening} on which they differ is `{prompt}`: the task answers `{answer}`, "
        "and the program does not."
    )
