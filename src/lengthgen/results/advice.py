"""What `advise` returns."""

from lengthgen.results.record import Record
from lengthgen.results.records import Example, Verdict
from lengthgen.results.settings import DEFAULT_ARCH


class Trial(Record):
    """The share of right final answers, for each seed, when one variant is trained."""

    task: str
    pe: str
    read_at: str | None
    on_training_lengths: tuple[float, ...]
    at_twice_the_length: tuple[float, ...]
    command: str
    report: str
    arch: str = DEFAULT_ARCH


class Confirmation(Record):
    """A suggestion and its control, trained on the same lengths."""

    confirmed: bool
    gain: float
    """How much higher the suggestion's median is than the control's, on the long inputs."""
    summary: str
    train_length: int
    length_min: int
    length_max: int
    """The long inputs: of twice the training length, and shorter only if a test needs them."""
    suggested: Trial
    control: Trial


class Suggestion(Record):
    """One way to pose a task. Its verdict has the name, format, scheme and place of reading."""

    verdict: Verdict
    evidence: str
    """What it is ranked by, in a few words."""
    tokens: float
    """The mean size of an example as a model sees it, at the advice's `length`."""
    example: Example
    command: str
    published: str | None = None
    """What the paper of its method reports on such tasks."""


class Advice(Record):
    """The task as it was given, and its rewrites from the best to the worst."""

    answer: str
    recommended: bool
    """Whether the first suggestion has evidence for it, and better than the given task has."""
    length: int
    given: Suggestion
    suggestions: tuple[Suggestion, ...]
    skipped: tuple[str, ...]
    confirmation: Confirmation | None = None
