"""A sweep's TOML file: settings, each with one value or a list of values to try."""

import math
import os
import tomllib
from collections.abc import Iterator, Mapping
from datetime import date, time
from itertools import product
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeAlias

from pydantic import Field, StrictInt, StrictStr, TypeAdapter, ValidationError

from lengthgen.core.errors import LengthgenError, located, require_between, require_choice
from lengthgen.core.files import MEGABYTE, read_source
from lengthgen.core.model_options import ModelOptions, TrainingOptions
from lengthgen.core.options import ExperimentOptions, RunOptions, TaskOptions, options_of
from lengthgen.core.seeds import MAX_SEED
from lengthgen.core.slurm_options import MemoryPer
from lengthgen.core.source import Source
from lengthgen.core.typography import parse_typeset
from lengthgen.core.wording import shorten
from lengthgen.experiments.plan import Cell, Plan, deduplicate, plan
from lengthgen.model.methods import Method
from lengthgen.results.record import Record
from lengthgen.results.storage import require_version, validated
from lengthgen.task import catalogue
from lengthgen.task.base import Task
from lengthgen.task.resolve import resolve
from lengthgen.task.suites import without_suites

VERSION = 1
MAX_RUNS = 100_000
_MAX_DOTS_A_LINE = 1_000
"""The TOML reader takes quadratic time and memory in the parts of a dotted name."""
_DEFAULT_SEEDS = 3
_TABLES = {"model": ModelOptions, "training": TrainingOptions}
_Name = Annotated[StrictStr, Field(pattern=r"^[\w.,:=&|*+\[\]()/@-]+$")]


Combination: TypeAlias = dict[str, Any]
"""One value for each key of a table, under the names of `ExperimentOptions`."""

_PLUG_INS = ("task", "pe", "arch")
_TYPES: dict[str, Any] = {
    **dict.fromkeys(_PLUG_INS, str),
    "regex": str | None,
    **ExperimentOptions.__annotations__,
    **dict.fromkeys(("seed", "seeds"), Any),
}


class Slurm(Record):
    """What each job asks for. Names go into a script, so they are single words."""

    minutes: Annotated[StrictInt, Field(ge=5)] = 240
    gpus: Annotated[StrictInt, Field(ge=0, le=1)] = 0
    memory_gb: Annotated[StrictInt, Field(ge=1)] = 4
    memory_per: MemoryPer = "node"
    max_queued: Annotated[StrictInt, Field(ge=1)] | None = None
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
        return _parsed(Path(given).stem, parse_typeset(_document, source), Path(given).parent)


def _document(source: Source) -> dict[str, Any]:
    if any(line.count(".") > _MAX_DOTS_A_LINE for line in source.text.split("\n")):
        raise LengthgenError(
            f"a line passes the limit of {_MAX_DOTS_A_LINE:,} dots", "break up a long list"
        )
    try:
        return tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        raise LengthgenError(
            f"this is not TOML: {error}",
            'a line looks like `pe = ["none", "rope"]`, a title or a comment starts with `#`, a '
            "number has no leading zero, and text with `\\` goes in single quotes",
        ) from None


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
    axes = {}
    for key, value in table.items():
        require_choice("setting", key, _TYPES)
        if key not in _TABLES:
            axes[key] = _values(key, value, _TYPES[key])
            continue
        for inner, each in _table(key, value).items():
            require_choice(f"setting of `{key}`", inner, _TABLES[key].__annotations__)
            axes[f"{key}.{inner}"] = _values(f"{key}.{inner}", each, Any)  # checked with its run
    return axes


def _values(key: str, given: object, kind: Any) -> list[Any]:
    values: list[Any] = list(given) if isinstance(given, list | tuple | range) else [given]
    values = [os.fspath(each) if isinstance(each, os.PathLike) else each for each in values]
    if key == "task":
        values = without_suites(values)
    if not values:
        raise LengthgenError(f"`{key}` is an empty list, so there would be no runs")
    if key == "seeds" and isinstance(given, list | tuple | range):
        raise LengthgenError("`seeds` says how many", "for a list, write `seed = [...]`")
    if key == "test":  # one run is scored on all of them
        values = [None if given is None else values]
    adapter: TypeAdapter[Any] = TypeAdapter(kind)
    for value in values:
        if key in _PLUG_INS and not isinstance(value, int | float | list | dict | date | time):
            continue  # a name, or in Python the thing itself
        try:
            adapter.validate_python(value, strict=True)
        except ValidationError as error:
            cause = error.errors()[0]["msg"].replace("Input should", "it should")
            raise LengthgenError(f"`{key}` is not valid: {cause}") from None
    return values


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
    for chosen in product(*axes.values()):
        fields: Combination = {}
        for key, value in zip(axes, chosen, strict=True):
            table, _, name = key.rpartition(".")
            (fields.setdefault(table, {}) if table else fields)[name] = value
        yield fields


def plan_grid(grid: Grid) -> Plan:
    """The tasks of one table are planned together, as those of one study are."""
    tasks: dict[str, Task] = {}

    def cell(written: Combination, seeds: list[int]) -> Cell:
        place = "with " + shorten(", ".join(f"{k} = {each}" for k, each in written.items()), 200)
        given = _with_paths_in(grid.folder, written)
        name, regex, options = given.get("task"), given.get("regex"), options_of(TaskOptions, given)
        key = repr([name if isinstance(name, str) else id(name), regex, options])
        if key not in tasks:
            with located(place):
                tasks[key] = resolve(name, regex=regex, **options)
        method = Method(given.get("arch"), given.get("pe"))
        return Cell(tasks[key], method, seeds, options_of(RunOptions, given), place)

    plans = [plan([cell(each, seeds) for each in table]) for table, seeds in grid.tables]
    omissions = tuple(omission for each in plans for omission in each.omissions)
    return Plan(deduplicate(run for each in plans for run in each.runs), omissions)


def _with_paths_in(folder: Path, written: Combination) -> Combination:
    """A sweep names files from its own folder."""
    given = dict(written)
    for key in _PLUG_INS:
        if isinstance(name := given.get(key), str) and _is_path(folder, key, name):
            given[key] = str(folder / name)
    if given.get("test"):
        given["test"] = [str(folder / each) for each in given["test"]]
    return given


def _is_path(folder: Path, key: str, name: str) -> bool:
    if key != "task":
        return ".py:" in name
    stem = name.partition(":")[0]
    return stem not in catalogue.TASKS and ("." in name or os.path.lexists(folder / stem))
