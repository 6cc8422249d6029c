"""How often verdicts came true on tasks that were drawn at random."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from lengthgen.results.record import Record
from lengthgen.results.records import Outcome, Prediction
from lengthgen.results.storage import StoredFormat

Family: TypeAlias = Literal["regular languages", "C-RASP programs"]


class Trial(Record):
    """One task's verdict, and what a study with default settings made of it."""

    family: Family
    task: str
    """Its regex or its program."""
    pe: str
    prediction: Prediction
    train_length: int
    """That of the last rung."""
    outcome: Outcome
    exact_match: float
    """In the last bin of the harder test, at three times the usual training length."""
    holds_at_ten_times: bool
    """Whether its reach is at least ten times the length that it was trained to."""

    @property
    def fitted(self) -> bool:
        return self.outcome != "did not fit"


class Tally(NamedTuple):
    """A model that did not fit, or an inconclusive study, agrees with no verdict."""

    family: Family
    pe: str
    prediction: Prediction
    tasks: int
    fitted: int
    agree: int
    agree_at_ten_times: int


class Forecast(Record):
    seed: int
    """Of the draw of tasks."""
    seeds: int
    """Models trained on each."""
    directory: str
    runs: int
    """Planned, before any ladder."""
    trials: tuple[Trial, ...] = ()

    def tallies(self) -> Iterator[Tally]:
        for kind in dict.fromkeys((each.family, each.pe, each.prediction) for each in self.trials):
            trials = [t for t in self.trials if (t.family, t.pe, t.prediction) == kind]
            fitted, is_yes = [each for each in trials if each.fitted], kind[2] == "generalizes"
            agree = sum(each.outcome == each.prediction for each in trials)
            further = sum(each.holds_at_ten_times == is_yes for each in fitted)
            yield Tally(*kind, len(trials), len(fitted), agree, further)


FORECAST = StoredFormat("forecast.json", Forecast, version=1)
