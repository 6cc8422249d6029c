"""All that a run stores about its task."""

from typing import Literal, TypeAlias

from lengthgen.core.options import ReadAt
from lengthgen.results.record import Record

TaskKind: TypeAlias = Literal["catalogue", "regex", "dfa", "crasp", "python", "machine", "examples"]


class TaskSpec(Record):
    """All that is needed to rebuild a task: its file's text too, unless that holds examples."""

    kind: TaskKind
    name: str
    text: str | None = None
    alphabet: tuple[str, ...] | None = None
    format: str | None = None
    read_at: ReadAt | None = None
    inputs: str | None = None
    digest: str | None = None
    """For a task in Python, a hash of some of its examples. For a file of examples, of all."""
