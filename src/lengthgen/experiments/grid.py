"""A sweep's TOML file: settings, each with one value or a list of values to try."""

import math
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeAlias

from pydantic import Field, StrictInt, StrictStr, TypeAdapter, ValidationError

from lengthgen.core.errors import LengthgenError, located, require_between, require_choice
from lengthgen.core.files import MEGABYTE, read_source
from lengthgen.core.model_options import ModelOptions, TrainingOptions
from lengthgen.core.options import ExperimentOptions, RunOptions, TaskOptions, options_of
from lengthgen.core.seeds import MAX_SEED
from lengthgen.core.source import Source, Span
from lengthgen.core.typography import straightened
from lengthgen.core.wording import shorten
from lengthgen.experiments.plan import Cell, Run, deduplicate, plan
from lengthgen.results.record import Record
from lengthgen.results.storage import require_version, validated
from lengthgen.task import catalogue
from lengthgen.task.base import Task
from lengthgen.task.resolve import resolve

VERSION = 1
MAX_RUNS = 100_000
_MAX_DOTS_A_LINE = 1_000
"""The TOML reader takes quadratic time and memory in the parts of a dotted name."""
_DEFAULT_SEEDS = 3
_TABLES = {"model": ModelOptions, "training": TrainingOptions}
_Name = Annotated[StrictStr, Field(pattern=r"^[\w.,:=&|*+\[\]()/@-]+$")]


Combination: TypeAlias = dict[str, Any]
"""One value for each key of a table, under the names of `ExperimentOptions`."""

_KEYS = ("task", "regex", "pe", *ExperimentOptions.__annotations__)


class Slurm(Record):
    """What each job asks for. Names go into a script, so they are single words."""

    minutes: Annotated[StrictInt, Field(ge=5)] = 240
    gpus: Annotated[StrictInt, Field(ge=0, le=1)] = 0
    memory_gb: Annotated[StrictInt, Field(ge=1)] = 4
    partition: _Name | None = None
    account: _Name | None = None
    qos: _Name | None = None
    constraint: _Name | None = None
    gres: _Name | None = None


class Grid(NamedTuple):
    name: str
    tables: list[tuple[list[Combination], list[int]]]
    """For each `[[grid]]`, its combinations and its seeds."""
    slurm: Slurm
    folder: Path
    """Where the files that it names are."""


def read_grid(given: str | os.PathLike[str] | Mapping[str, Any]) -> Grid:
    if isinstance(given, Mapping):
        return _parsed("sweep", given, Path())
    source = read_source(given, max_bytes=MEGABYTE)
    with located(source.name):
        try:
            document = _document(source)
        except LengthgenError:  # only now, so that good TOML never changes
            document = _document(Source(source.name, straightened(source.text)))
        return _parsed(Path(given).stem, document, Path(given).parent)


def _document(source: Source) -> dict[str, Any]:
    lines = source.text.split("\n")
    if any(line.count(".") > _MAX_DOTS_A_LINE for line in lines):
        raise LengthgenError(
            f"a line passes the limit of {_MAX_DOTS_A_LINE:,} dots", "break up a long list"
        )
    try:
        return tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        place = re.fullmatch(r"(.*) \(at line (\d+), column (\d+)\)", str(error))
        if not place:
            raise LengthgenError(f"this is not TOML: {error}") from None
        before, (line, *_) = lines[: int(place[2]) - 1], lines[int(place[2]) - 1 :]
        start = sum(map(len, before)) + len(before) + int(place[3]) - 1
        span = Span(source, start, start + 1)
        raise LengthgenError(f"this is not TOML: {place[1]}", _remedy(line), span) from None


def _remedy(line: str) -> str:
    if "\\" in line:
        return "put a Windows path or a regex with `\\` in single quotes"
    if "=" not in line:
        return 'a setting looks like `task = "parity"`, and a title or a comment starts with `#`'
    return (
        "text goes in quotes, `true` and `false` are lower case, a number has no leading zero, "
        "and a list looks like `[0.1, 0.2]`"
    )


def _parsed(name: str, given: Mapping[str, Any], folder: Path) -> Grid:
    document = _table("the file", given)
    require_version(Path("the file"), document.pop("version", VERSION), VERSION)
    slurm = validated(Slurm, _table("slurm", document.pop("slurm", {})))
    parts = document.pop("grid", [{}])
    if not isinstance(parts, list) or not parts:
        raise LengthgenError("`grid` must be a list of tables", "write each as `[[grid]]`")
    shared, tables, runs = _flat(document), [], 0
    for part in parts:
        own = _flat(_table("grid", part))
        axes = {key: each for key, each in shared.items() if not _is_replaced(key, own)} | own
        seeds = _seeds(axes)
        runs += len(seeds) * math.prod(map(len, axes.values()))
        if runs > MAX_RUNS:
            raise LengthgenError(f"this is {runs:,} runs or more, and the limit is {MAX_RUNS:,}")
        tables.append((list(_combinations(axes)), seeds))
    return Grid(name, tables, slurm, folder)


def _table(name: str, value: object) -> dict[str, Any]:
    """With `train_length` also for `Train-Length`."""
    if not isinstance(value, Mapping):
        raise LengthgenError(f"`{name}` must be a table of settings")
    table = {}
    for written, each in value.items():
        if (key := str(written).lower().replace("-", "_")) in table:
            raise LengthgenError(f"`{shorten(key)}` is set twice, in two spellings")
        table[key] = each
    return table


def _flat(table: Mapping[str, Any]) -> dict[str, list[Any]]:
    """From each setting's dotted name to its values."""
    found = {}
    for key, value in table.items():
        require_choice("setting", key, [*_KEYS, "seed", "seeds"])
        if key not in _TABLES:
            found[key] = value
            continue
        for inner, each in _table(key, value).items():
            require_choice(f"setting of `{key}`", inner, _TABLES[key].__annotations__)
            found[f"{key}.{inner}"] = each
    if isinstance(found.get("seeds"), list):
        raise LengthgenError("`seeds` says how many", "for a list, write `seed = [...]`")
    lists = {
        key: list(v) if isinstance(v, list | tuple | range) else [v] for key, v in found.items()
    }
    for key in (key for key, values in lists.items() if not values):
        raise LengthgenError(f"`{key}` is an empty list, so there would be no runs")
    return lists


def _is_replaced(key: str, own: Mapping[str, object]) -> bool:
    alternatives = ({"seed", "seeds"}, {"task", "regex"})
    return any(key in each and each & own.keys() for each in alternatives)


def _seeds(axes: dict[str, list[Any]]) -> list[int]:
    if "seed" in axes and "seeds" in axes:
        raise LengthgenError("give `seed` or `seeds`, not both")
    (count,) = axes.pop("seeds", [_DEFAULT_SEEDS])
    require_between("`seeds`", count, 1, MAX_RUNS)
    seeds = axes.pop("seed", range(count))
    for seed in seeds:
        require_between("a seed", seed, 0, MAX_SEED)
    return list(dict.fromkeys(seeds))


def _combinations(axes: Mapping[str, list[Any]]) -> Iterator[Combination]:
    for key, values in axes.items():
        for value in values:
            _require_type(key, value)
    for chosen in product(*axes.values()):
        fields: Combination = {}
        for key, value in zip(axes, chosen, strict=True):
            table, _, name = key.rpartition(".")
            (fields.setdefault(table, {}) if table else fields)[name] = value
        yield fields


def _require_type(key: str, value: object) -> None:
    """The settings of the model and the training are checked when a run is planned."""
    if "." not in key:
        kind = ExperimentOptions.__annotations__.get(key, str)
        try:
            TypeAdapter(kind).validate_python(value, strict=True)
        except ValidationError as error:
            cause = error.errors()[0]["msg"].replace("Input should", "it should")
            raise LengthgenError(f"`{key}` is not valid: {cause}") from None


def plan_grid(grid: Grid) -> list[Run]:
    """The tasks of one table are planned together, as those of one study are."""
    tasks: dict[str, Task] = {}

    def cell(given: Combination, seeds: list[int]) -> Cell:
        place = "with " + shorten(", ".join(f"{key} = {each}" for key, each in given.items()), 200)
        name, regex = _beside(grid.folder, given.get("task")), given.get("regex")
        options = options_of(TaskOptions, given)
        if (key := repr([name, regex, options])) not in tasks:
            with located(place):
                tasks[key] = resolve(name, regex=regex, **options)
        return Cell(tasks[key], given.get("pe"), seeds, options_of(RunOptions, given), place)

    plans = (plan([cell(each, seeds) for each in table]) for table, seeds in grid.tables)
    return deduplicate(run for runs in plans for run in runs)


def _beside(folder: Path, task: str | None) -> str | None:
    if task is None or task.partition(":")[0] in catalogue.NAMES or "." not in task:
        return task
    return str(folder / task)
