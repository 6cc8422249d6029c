"""The catalogue of tasks."""

from lengthgen.api.arguments import command
from lengthgen.results.records import TaskInfo
from lengthgen.results.rows import Rows
from lengthgen.task.base import Task
from lengthgen.task.catalogue import TASKS
from lengthgen.task.resolve import resolve


@command
def tasks() -> list[TaskInfo]:
    """The catalogue, and then the tasks of plug-ins."""
    return Rows(_listed(name, resolve(name)) for name in TASKS.names())


def _listed(name: str, task: Task) -> TaskInfo:
    return TaskInfo(
        name=name, formats=task.formats, inputs=tuple(task.inputs), description=task.summary
    )
