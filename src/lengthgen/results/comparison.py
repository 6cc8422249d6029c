"""Tasks against methods: what a study with several methods reports, and `compare` returns."""

from typing import Literal, TypeAlias

from lengthgen.results.record import Record

Inputs: TypeAlias = Literal["plain", "hard"]

FOLDER = "comparison"
"""Where its figures and tables go, beside the report."""
TABLE_FILES = tuple(
    f"{FOLDER}/{name}" for name in ("table.tex", "table.csv", "curves.csv", "preview.tex")
)


class CurveBand(Record):
    """Exact match around one length: the median over seeds, and its interval."""

    length: float
    median: float
    low: float
    high: float


class Measurement(Record):
    """One method on one task. Scores are medians over seeds; what does not apply is None."""

    arch: str
    pe: str
    seeds: tuple[int, ...]
    exact_match: float | None
    """On the row's lengths. None if the model was not scored on those."""
    interval: tuple[float, float] | None
    curve: tuple[CurveBand, ...]
    train_length: int | None = None
    in_distribution: float | None = None
    """Exact match on the training lengths."""
    fitted: bool | None = None
    reach: int | None = None
    reach_is_lower_bound: bool = False
    parameters: int | None = None
    width: int | None = None
    steps: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    muon_rate: float | None = None
    seconds: float | None = None
    """Of training, for one seed."""


class Entry(Record):
    """A cell of the table."""

    method: str
    measurement: Measurement | None = None
    reason: str | None = None
    """Why the cell is empty."""

    @property
    def exact_match(self) -> float | None:
        return self.measurement.exact_match if self.measurement else None


class Row(Record):
    task: str
    setting: str
    """What tells it from the other rows of its task."""
    train_length: int | None
    """The shortest of its methods'."""
    length_min: int
    length_max: int
    inputs: Inputs
    constant_answer: float
    """The exact match of always giving the commonest answer."""
    entries: tuple[Entry, ...]
    """One for each method."""

    @property
    def title(self) -> str:
        return f"{self.task} ({self.setting})" if self.setting else self.task

    def is_best(self, entry: Entry) -> bool:
        """Nothing is best that has no rival, or does no better than a constant answer."""
        scores = [each.exact_match for each in self.entries if each.exact_match is not None]
        return len(scores) > 1 and entry.exact_match == max(scores) > self.constant_answer


class Comparison(Record):
    methods: tuple[str, ...]
    rows: tuple[Row, ...]
    notes: tuple[str, ...]
    """What was equal between the methods and what was not, and how their rates were chosen."""
    report: str | None = None

    @property
    def reasons(self) -> list[str]:
        """Those of the empty cells, in the order of the table's footnotes."""
        given = (entry.reason for row in self.rows for entry in row.entries)
        return list(dict.fromkeys(filter(None, given)))
