"""All that a run stores about its task."""

from typing import Literal, TypeAlias

from lengthgen.core.options import ReadAt
from lengthgen.core.user_code import Identity
from lengthgen.results.data_spec import DataSpec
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
    code: Identity | None = None
    """For a task in Python, unless `text` is all that there is to it."""
    data: DataSpec | None = None
    """How a file of examples was read, if not by default."""
    cr_grouping: bool = False
    """Set where a `.cr` file means something else by its own grouping than by that of `.crasp`
    files, which the runs without it were trained on."""

    @property
    def is_portable(self) -> bool:
        """Whether another process can rebuild the task."""
        if self.code:
            return self.code.portable
        return self.kind != "python" or self.text is not None
