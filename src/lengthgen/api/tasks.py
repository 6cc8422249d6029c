"""The catalogue of tasks."""

from lengthgen.api.arguments import command
from lengthgen.results.records import TaskInfo
from lengthgen.results.rows import Rows
from lengthgen.task import catalogue
from lengthgen.task.resolve import resolve


@command
def tasks() -> list[TaskInfo]:
    """The catalogue."""
    return Rows(
        TaskInfo(
            name=task.name,
            formats=catalogue.formats_of(task.name),
            inputs=tuple(task.inputs),
            description=task.summary,
        )
        for task in map(resolve, catalogue.NAMES)
    )
