"""The part of a task's contract that concerns its programs: they give the task's answers."""

from functools import partial

from lengthgen.core.errors import LengthgenError
from lengthgen.core.user_code import error_at
from lengthgen.core.wording import elided
from lengthgen.raspl.tracing import trace
from lengthgen.task.base import Task
from lengthgen.task.sources.python import PythonTask
from lengthgen.verdicts import crasp_agreement, raspl_agreement
from lengthgen.verdicts.agreement import Mismatch, WrongRows, compare


def require_right_raspl(task: Task) -> None:
    if program := task.raspl_program:
        wrong_rows = partial(raspl_agreement.wrong_rows, trace(program), task)
        if difference := _difference(wrong_rows, task):
            raise error_at(program, f"the RASP-L program {difference}")


def require_right_crasp(task: Task) -> None:
    if isinstance(task, PythonTask) and (program := task.crasp_program):
        wrong_rows = partial(crasp_agreement.wrong_rows, program, task)
        if difference := _difference(wrong_rows, task):
            place = program.rules[program.outputs[0]].span
            raise LengthgenError(f"the C-RASP program {difference}", span=place)


def _difference(wrong_rows: WrongRows, task: Task) -> str | None:
    compared = compare(wrong_rows, task, task.train_length)
    if not isinstance(compared, Mismatch):
        return None
    example = task.decode(compared.prompt, compared.answer)
    prompt, answer = (elided(" ".join(part), 200) for part in (example.prompt, example.answer))
    return f"does not give the task's answer to `{prompt}`, which is `{answer}`"


PROGRAM_CHECKS = (require_right_raspl, require_right_crasp)
