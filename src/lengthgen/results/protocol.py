"""How the methods of a study or a sweep were put on equal terms, kept in `protocol.json`."""

from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import Field

from lengthgen.results.record import Record
from lengthgen.results.settings import RunSettings
from lengthgen.results.storage import StoredFormat
from lengthgen.results.task_spec import TaskSpec

RateSource: TypeAlias = Literal["searched", "given", "published", "too few steps"]


def cell_key(settings: RunSettings) -> str:
    """The same for all seeds."""
    return settings.model_copy(update={"seed": 0}).fingerprint()


class RateTrial(Record):
    cell: str
    factor: float
    """Of the recipe's rates."""
    validation: float | None
    """Exact match on validation examples of the training lengths. None if the run failed."""


class Terms(Record):
    """How one method came by its settings for one task."""

    rate: RateSource
    widened: bool = False
    trials: tuple[RateTrial, ...] = ()


class Omission(Record):
    """A method that cannot serve a task."""

    task: TaskSpec
    name: str
    arch: str
    pe: str
    reason: str


class Protocol(Record):
    terms: dict[str, Terms] = Field(default_factory=dict)
    """By `cell_key`."""
    omissions: tuple[Omission, ...] = ()

    def __or__(self, later: "Protocol") -> "Protocol":
        omissions = {(o.task, o.arch, o.pe): o for o in (*self.omissions, *later.omissions)}
        return Protocol(terms=self.terms | later.terms, omissions=tuple(omissions.values()))

    @property
    def rejected(self) -> set[str]:
        """The cells that were only trials of a rate."""
        tried = {trial.cell for terms in self.terms.values() for trial in terms.trials}
        return tried - self.terms.keys()


PROTOCOL = StoredFormat("protocol.json", Protocol, version=1, sealed_from=1)


def read_protocol(directory: Path) -> Protocol:
    return PROTOCOL.read(directory) if PROTOCOL.exists_in(directory) else Protocol()
