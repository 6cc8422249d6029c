"""A file of examples as a task."""

from pathlib import Path

from lengthgen.core.data_options import DataOptions
from lengthgen.core.options import TaskOptions
from lengthgen.results.data_spec import DataSpec
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.sources.base import TaskSource, chosen_format, written_answer
from lengthgen.task.sources.examples import store
from lengthgen.task.sources.examples.task import FORMATS, ExampleTask


class ExamplesSource(TaskSource):
    kind = "examples"
    suffixes = store.SUFFIXES
    options = ("alphabet", *DataOptions.__annotations__)

    def spec(self, given: object, options: TaskOptions) -> TaskSpec:
        return TaskSpec(kind=self.kind, name=str(given), data=DataSpec.from_options(options))

    def build(self, spec: TaskSpec, given: object = None, near: Path | None = None) -> Task:
        data = store.dataset_for(spec, near)
        formats = FORMATS[data.kind]
        if (format := chosen_format(spec, formats)) == "plain":
            spec = written_answer(spec, ["plain"])
        else:  # as for a C-RASP program, since a verdict rests on one
            spec = spec.model_copy(update={"format": format, "read_at": spec.read_at or "last"})
        task = ExampleTask(spec, data)
        task.formats = formats
        return task
