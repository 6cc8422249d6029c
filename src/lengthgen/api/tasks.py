"""The catalogue of tasks."""

from lengthgen.api.arguments import command
from lengthgen.results.records import TaskInfo
from lengthgen.results.rows import Rows
from lengthgen.task.catalogue import TASKS
from lengthgen.task.resolve import resolve


@command
def tasks() -> list[TaskInfo]:
    """The catalogue, and then the tasks of plug-ins."""
    built_in = [
        TaskInfo(
            name=task.name,
            formats=task.formats,
            inputs=tuple(task.inputs),
            description=task.summary,
        )
        for task in map(resolve, TASKS.built_in)
    ]
    # Loading a plug-in would run its code, and one that is broken would hide the whole list.
    plug_ins = [
        TaskInfo(name=name, formats=(), inputs=(), description="A plug-in, written in Python.")
        for name in TASKS.names()
        if name not in TASKS.built_in
    ]
    return Rows(built_in + plug_ins)
