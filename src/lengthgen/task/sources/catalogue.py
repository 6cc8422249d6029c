"""The tasks that come with lengthgen."""

from collections.abc import Callable
from pathlib import Path

from lengthgen.core.errors import LengthgenError, require_choice
from lengthgen.core.options import TaskOptions
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.catalogue import TASKS
from lengthgen.task.sizes import Resizable, unsized
from lengthgen.task.sources.base import TaskSource, chosen_format


class CatalogueSource(TaskSource):
    kind = "catalogue"

    def recognizes(self, given: object, options: TaskOptions) -> bool:
        # The test for a suffix spares a file the loading of the catalogue.
        return isinstance(given, str) and "." not in given and unsized(given) in TASKS.built_in

    def spec(self, given: object, options: TaskOptions) -> TaskSpec:
        return TaskSpec(kind=self.kind, name=str(given))

    def build(self, spec: TaskSpec, given: object = None, near: Path | None = None) -> Task:
        require_choice("task", name := unsized(spec.name), TASKS.built_in)
        makers = TASKS.get(name)
        if name != spec.name and not isinstance(makers, Resizable):
            raise LengthgenError(
                f"`{name}` has a fixed vocabulary",
                "`lengthgen tasks` shows which tasks take a size",
            )
        format = chosen_format(spec, tuple(makers))
        task: Task = makers[format](spec.model_copy(update={"format": format}))
        task.formats = tuple(makers)
        return task

    def takes(self, option: str, value: object, task: Callable[[], Task]) -> bool:
        """`--format` is for every language. Other tasks name theirs, as in `parity:scratchpad`."""
        return super().takes("read_at" if option == "format" else option, value, task)
