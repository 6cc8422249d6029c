"""A yes and a no by Huang et al. (2025), with what each takes for granted."""

from lengthgen.crasp import Program
from lengthgen.results.records import Basis
from lengthgen.task import claims
from lengthgen.verdicts.judge import Evidence, Question, judge, unknown
from lengthgen.verdicts.model_class import ModelClass

_MEMBERS_ONLY = (
    "This format is trained on members of the language only. The proof is for a function on all "
    "words, and the verdict assumes that leaving the others out makes it no easier."
)
_LOOKS_BACK = (
    " The program answers at the last letter. At the end marker, a model reads that answer by "
    "looking back one place."
)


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
