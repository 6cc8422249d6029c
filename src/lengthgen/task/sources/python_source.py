"""The source of tasks that are written in Python: in a file, in a plug-in or in memory."""

from pathlib import Path
from typing import TypeAlias

from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import TaskOptions
from lengthgen.core.user_code import UserCode, is_reference, load_code, read_reference
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.black_box.formats import MACHINE_FORMATS, learned_machine
from lengthgen.task.catalogue import TASKS
from lengthgen.task.sources.base import TaskSource, written_answer
from lengthgen.task.sources.custom import PLAIN, CustomTask
from lengthgen.task.sources.finite_machine import FiniteMachine
from lengthgen.task.sources.languages import machine_task
from lengthgen.task.sources.python import PythonTask
from lengthgen.task.sources.stepped import SteppedTask
from lengthgen.turing.program import TuringProgram

InPython: TypeAlias = CustomTask | TuringProgram


class PythonSource(TaskSource):
    kind = "python"

    def recognizes(self, given: object, options: TaskOptions) -> bool:
        if isinstance(given, str):
            return is_reference(given) or is_plug_in(given)
        return isinstance(given, InPython)

    def spec(self, given: object, options: TaskOptions) -> TaskSpec:
        if isinstance(given, InPython):
            return TaskSpec(kind=self.kind, name=_name_of(given))
        text = None if is_plug_in(str(given)) else read_reference(str(given)).text
        return TaskSpec(kind=self.kind, name=str(given), text=text)

    def build(self, spec: TaskSpec, given: object = None, near: Path | None = None) -> Task:
        code = code_of(given if isinstance(given, InPython) else spec.name, spec.text)
        if isinstance(code.target, FiniteMachine):
            return machine_task(code.target, spec)
        if isinstance(code.target, CustomTask) and spec.format in MACHINE_FORMATS:
            plain = task_of(code, spec.model_copy(update={"format": None}))
            if spec.format not in plain.formats:
                return machine_task(learned_machine(plain), spec)
        return task_of(code, spec)


def is_plug_in(name: str) -> bool:
    """Whether this names an installed or a registered task."""
    return name in TASKS and name not in TASKS.built_in


def code_of(given: str | InPython, text: str | None = None) -> UserCode:
    if isinstance(given, InPython):
        return load_code(given, name=_name_of(given))
    if is_reference(given):
        return load_code(given, text)
    return load_code(TASKS.installed.get(given) or TASKS.get(given), name=given)


def task_of(code: UserCode, spec: TaskSpec | None = None) -> PythonTask | SteppedTask:
    """The task that loaded code defines, by default in its usual format."""
    spec = spec or TaskSpec(kind="python", name=code.reference, text=code.text)
    definition = code.target
    if isinstance(definition, TuringProgram):
        return SteppedTask(written_answer(spec, tuple(SteppedTask.FORMATS)), definition, code)
    if isinstance(definition, CustomTask):
        return PythonTask(written_answer(spec, (PLAIN, *definition.formats)), definition, code)
    raise LengthgenError(
        f"`{spec.name}` is not a task",
        "make one with `lengthgen.CustomTask(tokens=..., sample=..., answer=...)`",
    )


def _name_of(given: InPython) -> str:
    if isinstance(given, TuringProgram):
        return getattr(given.step, "__name__", "task")
    return given.name or getattr(given.answer or given.labels, "__name__", "task")
