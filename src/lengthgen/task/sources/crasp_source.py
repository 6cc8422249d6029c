"""A user's C-RASP program as a task."""

from pathlib import Path

from lengthgen.core.errors import LengthgenError
from lengthgen.core.files import read_source
from lengthgen.core.options import TaskOptions
from lengthgen.crasp import parse
from lengthgen.crasp import program as crasp
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.sources.crasp import language_of, needs_cr_grouping, program_of
from lengthgen.task.sources.languages import LanguageSource, language_task


class CraspSource(LanguageSource):
    kind = "crasp"
    suffixes = crasp.SUFFIXES
    options = ("alphabet",)

    def recognizes(self, given: object, options: TaskOptions) -> bool:
        return isinstance(given, crasp.Program) or super().recognizes(given, options)

    def spec(self, given: object, options: TaskOptions) -> TaskSpec:
        if not isinstance(given, crasp.Program):
            text = read_source(str(given), max_bytes=crasp.MAX_PROGRAM_BYTES).text
            grouping = needs_cr_grouping(str(given), text)
            return TaskSpec(kind=self.kind, name=str(given), text=text, cr_grouping=grouping)
        name, text = given.source.name if given.source else "<program>", str(given)
        if given.outputs != parse(text, name=name).outputs:
            raise LengthgenError("as a task, a program answers with `Out`", "rename the rule")
        grouping = needs_cr_grouping(name, text)
        return TaskSpec(kind=self.kind, name=name, text=text, cr_grouping=grouping)

    def build(self, spec: TaskSpec, given: object = None, near: Path | None = None) -> Task:
        """A program gives its answer at the last letter."""
        spec = spec.model_copy(update={"read_at": spec.read_at or "last"})
        return language_task(spec, language_of(program_of(spec), spec.alphabet))
