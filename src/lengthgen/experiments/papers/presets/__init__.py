"""Each paper's experiments, as sweeps at two scales, with the figures that it published."""

import math
import tomllib
from importlib.resources import files
from typing import Any, NamedTuple

from pydantic import ConfigDict, Field

from lengthgen.core.options import Paper
from lengthgen.experiments.comparison.contenders import label
from lengthgen.results.record import Record
from lengthgen.results.reproductions import Measure, Values
from lengthgen.results.settings import RunSettings
from lengthgen.task.base import Task


class Seeds(NamedTuple):
    """What the user asked for."""

    first: int | None
    number: int | None

    def or_else(self, first: int, number: int) -> range:
        start = first if self.first is None else self.first
        return range(start, start + (self.number or number))


class FitSize(Record):
    width: int
    steps: int


class AtScale(Record):
    """Its other keys are those of a sweep's file."""

    model_config = ConfigDict(extra="allow")

    differences: str
    first_seed: int = 0
    """Of the kept results. No setting was tuned on it, or on those that follow."""
    seeds: int = 3
    grid: tuple[dict[str, Any], ...] = ({},)
    fits: tuple[FitSize, ...] = ()

    def tables(self, asked: Seeds) -> list[dict[str, Any]]:
        """A table may have a `first_seed` and a number of `seeds` of its own."""
        tables = [_merged(self.model_extra or {}, table) for table in self.grid]
        for table in tables:
            usual = table.pop("first_seed", self.first_seed), table.pop("seeds", self.seeds)
            table["seed"] = list(asked.or_else(*usual))
        return tables


def _merged(shared: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    inner = (key for key in ("model", "training") if key in shared and key in own)
    return shared | own | {key: shared[key] | own[key] for key in inner}


class PlannedExperiment(Record):
    model_config = ConfigDict(allow_inf_nan=True)

    name: str
    title: str
    measure: Measure
    panel: str = "{task}"
    line: str = "{pe}"
    """Both are filled in with a run's `task`, `name`, `format`, `pe`, `method`, `length` and the
    `inputs` that it trains on."""
    tests: tuple[str, ...] = ()
    """The stress tests that get cases of their own."""
    published: str
    figures: dict[str, tuple[float, ...]] = Field(default_factory=dict)
    """By panel and line, the published value of each column, or `nan`. Accuracy is in percent."""
    cpu: AtScale
    paper: AtScale | None = None

    def names(self, task: Task, settings: RunSettings) -> tuple[str, str]:
        """The panel and the line of a run's case."""
        fields = {"task": task.name, "name": task.spec.name, "format": task.spec.format}
        fields |= {"pe": settings.pe, "length": str(settings.train_length)}
        fields["inputs"] = settings.training.inputs or task.spec.inputs or "usual"
        fields["method"] = label(settings.arch, settings.pe)
        return self.panel.format(**fields), self.line.format(**fields)

    def published_for(self, panel: str, line: str, columns: int) -> Values:
        unit = 100 if self.measure in ("bins", "ends", "longest") else 1
        values = self.figures.get(f"{panel}, {line}", [math.nan] * columns)
        return tuple(None if math.isnan(each) else round(each / unit, 12) for each in values)


class Preset(Record):
    citation: str
    experiment: tuple[PlannedExperiment, ...]


def preset_for(paper: Paper) -> Preset:
    text = files(__name__).joinpath(f"{paper}.toml").read_text("utf-8")
    return Preset.model_validate(tomllib.loads(text))
