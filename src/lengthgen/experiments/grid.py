"""A sweep's TOML file: settings, each with one value or a list of values to try."""

import math
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field, StrictInt, StrictStr

from lengthgen.core.errors import LengthgenError, located, require_between, require_choice
from lengthgen.core.files import MEGABYTE, read_source
from lengthgen.core.model_options import ModelOptions, TrainingOptions
from lengthgen.core.options import ReadAt
from lengthgen.core.seeds import MAX_SEED
from lengthgen.core.source import Source, Span
from lengthgen.core.typography import straightened
from lengthgen.core.wording import shorten
from lengthgen.results.record import Record
from lengthgen.results.storage import require_version, validated

VERSION = 1
MAX_RUNS = 100_000
_MAX_DOTS_A_LINE = 1_000
"""The TOML reader takes quadratic time and memory in the parts of a dotted name."""
_DEFAULT_SEEDS = 3
_TABLES = {"model": ModelOptions, "training": TrainingOptions}
_Name = Annotated[StrictStr, Field(pattern=r"^[\w.,:=&|*+\[\]()/@-]+$")]


class Cell(Record):
    """One combination of settings, to be trained with each seed."""

    task: StrictStr | None = None
    regex: StrictStr | None = None
    alphabet: StrictStr | None = None
    format: StrictStr | None = None
    read_at: ReadAt | None = None
    inputs: StrictStr | None = None
    pe: StrictStr | None = None
    recipe: StrictStr = "fast"
    train_length: StrictInt | None = None
    test_length: StrictInt | None = None
    steps: StrictInt | None = None
    examples: StrictInt | None = None
    threads: StrictInt = 1
    model: dict[str, Any] = Field(default_factory=dict)
    training: dict[str, Any] = Field(default_factory=dict)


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
    cells: list[tuple[Cell, list[int]]]
    """Each with its seeds."""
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
    shared, cells, runs = _flat(document), [], 0
    for part in parts:
        own = _flat(_table("grid", part))
        axes = {key: each for key, each in shared.items() if not _is_replaced(key, own)} | own
        seeds = _seeds(axes)
        runs += len(seeds) * math.prod(map(len, axes.values()))
        if runs > MAX_RUNS:
            raise LengthgenError(f"this is {runs:,} runs or more, and the limit is {MAX_RUNS:,}")
        cells += [(cell, seeds) for cell in _combinations(axes)]
    return Grid(name, cells, slurm, folder)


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
        require_choice("setting", key, [*Cell.model_fields, "seed", "seeds"])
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


def _combinations(axes: Mapping[str, list[Any]]) -> Iterator[Cell]:
    for values in product(*axes.values()):
        fields: dict[str, Any] = {name: {} for name in _TABLES}
        for key, value in zip(axes, values, strict=True):
            table, _, name = key.rpartition(".")
            (fields[table] if table else fields)[name] = value
        yield validated(Cell, fields)
