"""A task in Python: `file.py:name`, or an object."""

from pathlib import Path
from typing import TypeAlias

from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import TaskOptions
from lengthgen.core.user_code import is_reference, load_reference, read_reference
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.sources.base import TaskSource, written_answer
from lengthgen.task.sources.python import CustomTask, PythonTask
from lengthgen.task.sources.stepped import SteppedTask
from lengthgen.turing.program import TuringProgram

InPython: TypeAlias = CustomTask | TuringProgram


class PythonSource(TaskSource):
    kind = "python"

    def recognizes(self, given: object, options: TaskOptions) -> bool:
        return is_reference(given) if isinstance(given, str) else isinstance(given, InPython)

    def spec(self, given: object, options: TaskOptions) -> TaskSpec:
        if isinstance(given, InPython):
            function = given.answer if isinstance(given, CustomTask) else given.step
            return TaskSpec(kind=self.kind, name=getattr(function, "__name__", "task"))
        return TaskSpec(kind=self.kind, name=str(given), text=read_reference(str(given)).text)

    def build(self, spec: TaskSpec, given: object = None, near: Path | None = None) -> Task:
        if not isinstance(given, InPython):
            given = load_reference(spec.name, spec.text or "")
        if isinstance(given, TuringProgram):
            return SteppedTask(written_answer(spec, tuple(SteppedTask.FORMATS)), given)
        if not isinstance(given, CustomTask):
            raise LengthgenError(
                f"`{spec.name}` is not a task",
                "make one with `lengthgen.CustomTask(tokens=..., sample=..., answer=..., "
                "program=...)`",
            )
        return PythonTask(written_answer(spec, ["plain"]), given)
