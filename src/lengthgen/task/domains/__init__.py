from lengthgen.task.base import Task
from lengthgen.task.domain import Domain


def domain_of(task: Task, longest: int) -> Domain | None:
    return task.domain(longest)
