"""From what a user typed to a task."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import repeat
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeAlias, Unpack, cast, get_args

from lengthgen.automata.regex import looks_like_regex
from lengthgen.core.errors import LengthgenError, located, require_choice, suggest
from lengthgen.core.options import ReadAt, TaskOptions, options_of
from lengthgen.core.vocabulary import split_alphabet
from lengthgen.core.wording import shorten
from lengthgen.crasp import Program
from lengthgen.results.task_spec import TaskKind, TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.catalogue import TASKS
from lengthgen.task.sources.base import TaskSource
from lengthgen.task.sources.custom import CustomTask
from lengthgen.task.sources.finite_machine import FiniteMachine
from lengthgen.task.sources.languages import Regex
from lengthgen.task.suites import SUITES, without_suites
from lengthgen.turing.machine import Machine
from lengthgen.turing.program import TuringProgram

TaskLike: TypeAlias = (
    str | os.PathLike[str] | Program | Machine | FiniteMachine | CustomTask | TuringProgram
)

# The first that recognizes a name gets it: a `.json` file may hold examples or an automaton.
# Each is imported when it is first asked, so a regex loads none of the others.
_SOURCES: Mapping[TaskKind, str] = {
    "regex": "languages:RegexSource",
    "catalogue": "catalogue:CatalogueSource",
    "python": "python_source:PythonSource",
    "examples": "examples.source:ExamplesSource",
    "crasp": "crasp_source:CraspSource",
    "dfa": "languages:DfaSource",
    "machine": "machines:MachineSource",
}

_POSING = ("format", "read_at", "inputs")
"""Which of each a task has may depend on those before it, and on how the task is read."""


def resolve(
    task: TaskLike | None, *, regex: str | None = None, **options: Unpack[TaskOptions]
) -> Task:
    """A catalogue name, a file or a program, each with an optional `:format`; or else a regex."""
    if task is not None and regex is not None:
        raise _one_task()
    if isinstance(task, str) and task in SUITES:
        raise LengthgenError(
            f"`{task}` is a suite, and this takes one task", f"it has: {', '.join(SUITES[task])}"
        )
    tasks, regexes = [] if task is None else [task], [] if regex is None else [regex]
    return resolve_all(tasks, regexes, **options)[0]


def resolve_all(
    tasks: Sequence[TaskLike],
    regexes: str | Sequence[str],
    *,
    places: Sequence[str | None] | None = None,
    identified: bool = True,
    **chosen: Unpack[TaskOptions],
) -> list[Task]:
    """Several tasks. Each option goes to those that can take it, and some task must.

    `places` says where each regex came from, for its errors. A task that no run will store need not
    be `identified`.
    """
    options = options_of(TaskOptions, chosen)
    patterns = [regexes] if isinstance(regexes, str) else regexes
    requests = [_Request.of(task, options) for task in without_suites(tasks)]
    for pattern, place in zip(patterns, places or repeat(None), strict=False):
        requests.append(_Request.of(_regex(pattern), options, place))
    if not requests:
        raise _one_task()

    for option in [*(each for each in options if each not in _POSING), *_POSING]:
        if (value := options.get(option)) is not None:
            takers = [each for each in requests if len(requests) > 1 and each.takes(option, value)]
            for request in takers or requests:
                request.set(option, value)
    built = (request.task() for request in requests)
    return [task.identified() if identified else task for task in built]


def build(spec: TaskSpec, near: Path | None = None) -> Task:
    """The task of a stored spec. `near` is the directory of the run or study that stored it."""
    return _built(spec, None, near).identified()


@cache
def source_for(kind: TaskKind) -> TaskSource:
    source: TaskSource = resolve_name(f"lengthgen.task.sources.{_SOURCES[kind]}")()
    return source


def look_up(name: str) -> tuple[TaskKind, str | None]:
    """What kind of task a name stands for, and the text of its file. No code is run."""
    spec = _source_of(name, {}).spec(name, {})
    return spec.kind, spec.text


@dataclass
class _Request:
    """One task as it was given, and the options that apply to it."""

    source: TaskSource
    given: object
    place: str | None
    options: dict[str, Any] = field(default_factory=dict)
    _task: Task | None = None

    @classmethod
    def of(cls, given: object, options: TaskOptions, place: str | None = None) -> "_Request":
        own = {}
        if isinstance(given, str | os.PathLike):
            given = os.fspath(given)
            name, colon, format = given.rpartition(":")
            if colon and format.isidentifier() and not name.lower().endswith(".py"):
                given, own = name, {"format": format}
        return cls(_source_of(given, options), given, place, own)

    def takes(self, option: str, value: object) -> bool:
        return option not in self.options and self.source.takes(option, value, self.task)

    def set(self, option: str, value: Any) -> None:
        if (own := self.options.setdefault(option, value)) != value:
            raise LengthgenError(
                f"`{self.given}:{own}` and `--format {value}` name different formats"
            )
        self._task = None

    def task(self) -> Task:
        if self._task is None:
            with located(self.place):
                self._task = _built(self._spec(), self.given, None)
        return self._task

    def _spec(self) -> TaskSpec:
        options = self.options
        spec = self.source.spec(self.given, cast(TaskOptions, options))
        for option in options:
            if option not in _POSING and option not in self.source.options:
                why = "has its own alphabet" if option == "alphabet" else "is no file of examples"
                flag = option.replace("_", "-")
                raise LengthgenError(f"`{shorten(spec.name)}` {why}", f"leave out `--{flag}`")
        if "read_at" in options:
            require_choice("place to read at", options["read_at"], get_args(ReadAt))
        posed = {option: options.get(option) for option in _POSING}
        letters = split_alphabet(options["alphabet"]) if "alphabet" in options else None
        return TaskSpec(**{**dict(spec), **posed, "alphabet": letters})


def _built(spec: TaskSpec, given: object, near: Path | None) -> Task:
    usual = spec.model_copy(update={"inputs": None})
    return source_for(spec.kind).build(usual, given, near).with_inputs(spec.inputs)


def _regex(pattern: object) -> Regex:
    if not isinstance(pattern, str):
        raise LengthgenError(f"`regex` must be one string, not {shorten(repr(pattern))}")
    return Regex(pattern)


def _one_task() -> LengthgenError:
    return LengthgenError(
        "give one task: a name, a file or `--regex`", "`lengthgen tasks` lists the names"
    )


def _source_of(given: object, options: TaskOptions) -> TaskSource:
    for source in map(source_for, _SOURCES):
        if source.recognizes(given, options):
            return source
    if not isinstance(given, str):
        raise LengthgenError(
            f"{shorten(repr(given))} is not a task",
            "give each name, path, program, machine or `CustomTask` as an argument of its own",
        )
    if looks_like_regex(given):
        remedy = "for a regular expression, use `--regex`"
    elif Path(given).suffix:
        kinds: tuple[TaskKind, ...] = ("crasp", "dfa", "machine")
        suffixes = ", ".join(suffix for kind in kinds for suffix in source_for(kind).suffixes)
        remedy = (
            f"a task's file ends in {suffixes} or .py:name, "
            f"and a file of examples in {', '.join(source_for('examples').suffixes)}"
        )
    else:
        remedy = suggest(given, [*TASKS.names(), *SUITES], "`lengthgen tasks` lists the names")
    raise LengthgenError(f"unknown task `{shorten(given)}`", remedy)
