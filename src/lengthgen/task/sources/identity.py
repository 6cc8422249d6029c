"""What ties a run to the Python code of its task, beyond the task's spec."""

import hashlib
from weakref import WeakKeyDictionary

from lengthgen.core.user_code import changed_since_planning
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.sources.probing import probe
from lengthgen.task.sources.python import PythonTask
from lengthgen.task.sources.python_source import task_of
from lengthgen.task.sources.stepped import SteppedTask

_digests: WeakKeyDictionary[Task, dict[int, str | None]] = WeakKeyDictionary()


def digest_at(task: Task, longest: int) -> str | None:
    """Of what the task computes and reads up to this length. None if its spec says it all."""
    if not isinstance(task, PythonTask | SteppedTask):
        return None
    known = _digests.setdefault(task, {})
    if longest not in known:
        known[longest] = _measured(task, longest)
    return known[longest]


def require_unchanged(task: Task, planned: TaskSpec, longest: int, digest: str | None) -> None:
    """Raise unless the task, as it is on disk now, is the one that a run was planned for."""
    if task.spec != planned:
        raise changed_since_planning(planned.name)
    if isinstance(task, PythonTask | SteppedTask) and _measured(task, longest) != digest:
        raise changed_since_planning(planned.name)


def _measured(task: PythonTask | SteppedTask, longest: int) -> str | None:
    fresh: Task = task
    spec = task.spec
    # In a fresh copy, the files that are read do not depend on what was asked before.
    if (code := task.code.reloaded()) is not task.code:
        fresh = task_of(code, spec.model_copy(update={"inputs": None})).with_inputs(spec.inputs)
        if fresh.identified().spec != spec:
            raise changed_since_planning(spec.name)
    examples = [probe(fresh.with_inputs(name), code, longest) for name in (None, *task.inputs)]
    task.code.hold_data_of(code)
    if code.is_self_contained():
        return None
    return hashlib.sha256(f"{code.identity().digest} {examples}".encode()).hexdigest()[:16]
