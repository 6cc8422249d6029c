"""What `resolve` asks of each kind of task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import TaskOptions
from lengthgen.core.wording import shorten
from lengthgen.results.task_spec import TaskKind, TaskSpec
from lengthgen.task.base import Task, refuse_read_at


class TaskSource(ABC):
    """One kind of task. `given` is a name or path without its `:format`, or an object."""

    kind: TaskKind
    suffixes: tuple[str, ...] = ()
    """Those of its files."""
    options: Collection[str] = ()
    """The options by which it reads what is given. Any other such option is refused."""

    def recognizes(self, given: object, options: TaskOptions) -> bool:
        return isinstance(given, str) and Path(given).suffix.lower() in self.suffixes

    @abstractmethod
    def spec(self, given: object, options: TaskOptions) -> TaskSpec:
        """The kind, the name and what else is this source's own. No user's code is run."""

    @abstractmethod
    def build(self, spec: TaskSpec, given: object = None, near: Path | None = None) -> Task:
        """The task, whose own `spec` has the format and the place of reading filled in.

        Without `given` the spec is a stored one, and `near` the directory that stored it.
        `spec.inputs` is None or one of the task's.
        """

    def takes(self, option: str, value: object, task: Callable[[], Task]) -> bool:
        """Whether an option that was given for several tasks applies to this one."""
        if option == "format":
            return value in task().formats
        if option == "read_at":
            return task().spec.read_at is not None
        if option == "inputs":
            return value in task().inputs
        return option in self.options


def chosen_format(spec: TaskSpec, formats: Sequence[str]) -> str:
    if spec.format is not None and spec.format not in formats:
        raise LengthgenError(
            f"`{shorten(spec.name)}` has no format `{shorten(spec.format)}`",
            f"its formats are: {', '.join(formats)}",
        )
    return spec.format or formats[0]


def written_answer(spec: TaskSpec, formats: Sequence[str]) -> TaskSpec:
    """The spec with its format filled in, for a task whose answer the model writes."""
    refuse_read_at(spec)
    return spec.model_copy(update={"format": chosen_format(spec, formats)})
