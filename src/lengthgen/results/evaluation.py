"""What `eval` measured, as its report and a comparison need it."""

from lengthgen.results.record import Record
from lengthgen.results.records import Bin, Score
from lengthgen.results.storage import StoredFormat
from lengthgen.results.task_spec import TaskSpec


class Evaluation(Record):
    model: str
    task: TaskSpec
    description: str
    """Of the task."""
    theory: str
    """Why the prediction is what it is."""
    scores: tuple[Score, ...]
    bins: tuple[Bin, ...]
    """One for each score."""
    shaded: tuple[str, int] | None = None
    """What the model saw of the task, and up to which length."""
    notes: tuple[str, ...] = ()
    """How the model was asked."""
    prompt: str | None = None
    """The first that the model was given, if it reads text."""


EVALUATION = StoredFormat("evaluation.json", Evaluation, version=1, sealed_from=1)
