"""The catalogue of tasks."""

from lengthgen.api.arguments import command
from lengthgen.results.records import TaskInfo
from lengthgen.results.rows import Rows
from lengthgen.task.catalogue import TASKS
from lengthgen.task.resolve import resolve
from lengthgen.task.sizes import Resizable
from lengthgen.task.suites import SUITES


@command
def tasks() -> list[TaskInfo]:
    """The catalogue, and then the tasks of plug-ins."""
    built_in = [
        TaskInfo(
            name=task.name,
            formats=task.formats,
            inputs=tuple(task.inputs),
            description=task.summary,
            size=str(entry.size) if isinstance(entry, Resizable) else None,
            suites=tuple(suite for suite, names in SUITES.items() if task.name in names),
        )
        for task, entry in zip(map(resolve, TASKS.built_in), TASKS.built_in.values(), strict=True)
    ]
    # Loading a plug-in would run its code, and one that is broken would hide the whole list.
    plug_ins = [
        TaskInfo(name=name, formats=(), inputs=(), description="A plug-in, written in Python.")
        for name in TASKS.names()
        if name not in TASKS.built_in
    ]
    return Rows(built_in + plug_ins)
