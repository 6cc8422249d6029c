"""Claims that a task has a C-RASP program, or has none, and what follows by Huang et al. (2025)."""

from functools import partial

from lengthgen.core.wording import elided
from lengthgen.crasp import Program
from lengthgen.crasp.analysis import measure
from lengthgen.results.records import Basis
from lengthgen.task import claims
from lengthgen.verdicts.agreement import Mismatch, compare, quick_compare
from lengthgen.verdicts.crasp_agreement import wrong_rows
from lengthgen.verdicts.judge import Evidence, Question, judge, rule, unknown
from lengthgen.verdicts.model_class import ModelClass

_MEMBERS_ONLY = (
    "This format is trained on members of the language only. The proof is for a function on all "
    "words, and the verdict assumes that leaving the others out makes it no easier."
)
_LOOKS_BACK = (
    " The program answers at the last letter. At the end marker, a model reads that answer by "
    "looking back one place."
)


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
            return unknown(
                f"The program is in {shape.fragment}, which takes positions. Another program "
                "might do without them; if the language is regular, give it as a regex to decide."
            )
        if task.spec.read_at == "end" and shape.tests_current_letter:
            return unknown(
                "The program's answer tests the last letter, which an end marker cannot see "
                "without positions. Another program might not need to."
            )
    reason = f"A {shape.fragment} program of depth {shape.depth} computes it. {tested}"
    looks_back = bool(shape.tests_current_letter or shape.needs)
    return generalizes(question, program, reason, looks_back=looks_back)


@rule(claims.Impossible, covered)
def impossible(claim: claims.Impossible, question: Question) -> Evidence:
    none = "No Limit Transformer" if claim.basis == "theorem" else no_program(question.model)
    reason = f"{none} computes {claim.about}: {claim.source}."
    return fails(question, claim.basis, reason, claim.argument)


@rule(claims.Open, covered)
def still_open(claim: claims.Open, question: Question) -> Evidence:
    return unknown(claim.reason)


def generalizes(
    question: Question, program: Program, reason: str, *assumed: str, looks_back: bool
) -> Evidence:
    """`looks_back`: whether the program's answer differs if an end marker follows the word."""
    task = question.task
    if question.model.packed:
        if task.raspl_program:
            return judge(claims.SolvedInRaspl(task.raspl_program), question)
        return unknown(
            "The task's C-RASP program is for one example in a context. Packed contexts also ask "
            "a model to ignore the earlier ones."
        )
    if looks_back and task.spec.read_at == "end":
        reason += _LOOKS_BACK
    assumptions = (*task.assumptions, *assumed)
    return Evidence("generalizes", "program", reason, str(program), assumptions=assumptions)


def fails(question: Question, basis: Basis, reason: str, witness: str, *assumed: str) -> Evidence:
    assumptions = (*question.task.assumptions, *assumed)
    if question.task.members_only:
        assumptions += (_MEMBERS_ONLY,)
    return Evidence("fails", basis, reason, witness=witness, assumptions=assumptions)


def no_program(model: ModelClass) -> str:
    fragment = "C-RASP[periodic, local]" if model.has_absolute_positions else "C-RASP"
    return f"No {fragment} program"


def _explain(mismatch: Mismatch, question: Question) -> str:
    example = question.task.decode(mismatch.prompt, mismatch.answer)
    prompt, answer = (elided(" ".join(part), 400) for part in (example.prompt, example.answer))
    return (
        f"{mismatch.opening} on which they differ is `{prompt}`: the task answers `{answer}`, "
        "and the program does not."
    )
