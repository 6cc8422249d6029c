"""From what a user typed to a task."""

import os
from collections.abc import Collection, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any, TypeAlias, Unpack, get_args

from lengthgen.automata import dfa_file
from lengthgen.automata.regex import looks_like_regex, regex_to_dfa, uses_plus_like_union
from lengthgen.core.errors import LengthgenError, located, require_choice, suggest
from lengthgen.core.files import read_source
from lengthgen.core.options import ReadAt, TaskOptions, options_of
from lengthgen.core.source import Source
from lengthgen.core.user_code import is_reference, load_reference, read_reference
from lengthgen.core.vocabulary import split_alphabet
from lengthgen.core.wording import shorten
from lengthgen.crasp import program as crasp
from lengthgen.results.task_spec import TaskKind, TaskSpec
from lengthgen.task import catalogue
from lengthgen.task.base import Task
from lengthgen.task.formats.labels import in_format
from lengthgen.task.formats.language import Language
from lengthgen.task.formats.regular import RegularLanguage
from lengthgen.task.sources.crasp import language_of
from lengthgen.task.sources.examples import store as example_store
from lengthgen.task.sources.examples.task import FORMATS as EXAMPLE_FORMATS
from lengthgen.task.sources.examples.task import ExampleTask
from lengthgen.task.sources.machines import MachineTask
from lengthgen.task.sources.python import CustomTask, PythonTask
from lengthgen.task.sources.stepped import SteppedTask
from lengthgen.turing import machine_file
from lengthgen.turing.machine import Machine
from lengthgen.turing.program import TuringProgram

_InPython: TypeAlias = CustomTask | TuringProgram
TaskLike: TypeAlias = str | os.PathLike[str] | crasp.Program | Machine | _InPython

_OWN_LANGUAGE_TRAIN_LENGTH = 20
"""At 50, a small model rarely fits a language outside C-RASP, and so cannot show that it fails."""


def resolve(
    task: TaskLike | None, *, regex: str | None = None, **options: Unpack[TaskOptions]
) -> Task:
    """A catalogue name, a file or a program, each with an optional `:format`; or else a regex."""
    alphabet, format = options.get("alphabet"), options.get("format")
    read_at, inputs = options.get("read_at"), options.get("inputs")
    if (task is None) == (regex is None):
        raise LengthgenError(
            "give one task: a name, a file or `--regex`", "`lengthgen tasks` lists the names"
        )
    if read_at is not None:
        require_choice("place to read at", read_at, get_args(ReadAt))
    if not isinstance(regex, str | None):
        raise LengthgenError(f"`regex` must be one string, not {shorten(repr(regex))}")
    if not isinstance(task, str | os.PathLike | crasp.Program | Machine | _InPython | None):
        raise LengthgenError(
            f"{shorten(repr(task))} is not a task",
            "give each name, path, program, machine or `CustomTask` as an argument of its own",
        )
    kind: TaskKind
    if task is None:
        kind, name, text = "regex", str(regex), None
    elif isinstance(task, CustomTask):
        kind, name, text = "python", getattr(task.answer, "__name__", "task"), None
    elif isinstance(task, TuringProgram):
        kind, name, text = "python", getattr(task.step, "__name__", "task"), None
    elif isinstance(task, Machine):
        kind, name, text = "machine", task.name, str(task)
    elif isinstance(task, crasp.Program):
        kind, name, text = "crasp", task.source.name if task.source else "<program>", str(task)
        if task.outputs != crasp.parse(text, name=name).outputs:
            raise LengthgenError("as a task, a program answers with `Out`", "rename the rule")
    else:
        name, format = _split_format(os.fspath(task), format)
        kind, text = look_up(name)
    if alphabet is not None and kind not in ("regex", "crasp", "examples"):
        raise LengthgenError(f"`{name}` has its own alphabet", "leave out `--alphabet`")
    letters = None if alphabet is None else split_alphabet(alphabet)
    spec = TaskSpec(
        kind=kind,
        name=name,
        text=text,
        alphabet=letters,
        format=format,
        read_at=read_at,
        inputs=inputs,
    )
    return _python(spec, task) if isinstance(task, _InPython) else build(spec)


def resolve_all(
    tasks: Sequence[TaskLike],
    regexes: str | Sequence[str],
    *,
    places: Sequence[str | None] | None = None,
    **chosen: Unpack[TaskOptions],
) -> list[Task]:
    """Several tasks. Each option goes to those that can take it, and some task must.

    `places` says where each regex came from, for its errors.
    """

    def takes(task: TaskLike | None, option: str) -> bool:
        if isinstance(task, Machine | TuringProgram):
            return option == "format"
        if not isinstance(task, str | os.PathLike):
            return option != "inputs" and not isinstance(task, CustomTask)
        name, own_format = _split_format(os.fspath(task), None)
        if option == "inputs":
            return name in catalogue.ALGORITHMIC and options["inputs"] in resolve(task).inputs
        if _holds_examples(name):
            if option == "read_at":
                return resolve(task).spec.read_at is not None
            is_a_format = any(
                options.get("format") in formats for formats in EXAMPLE_FORMATS.values()
            )
            return option == "alphabet" or (is_a_format and not own_format)
        if option == "alphabet":
            return Path(name).suffix.lower() in crasp.SUFFIXES
        if Path(name).suffix.lower() == machine_file.SUFFIX:
            return option == "format" and not own_format
        is_language = name not in catalogue.ALGORITHMIC and not is_reference(name)
        return is_language and not (option == "format" and own_format)

    patterns = [regexes] if isinstance(regexes, str) else list(regexes)
    given: list[tuple[TaskLike | None, str | None, str | None]] = [(t, None, None) for t in tasks]
    given += zip(repeat(None), patterns, places or repeat(None))
    options: dict[str, Any] = {**options_of(TaskOptions, chosen)}
    unwanted = {name for name in options if not any(takes(task, name) for task, _, _ in given)}
    resolved = []
    for task, regex, place in given or [(None, None, None)]:
        passed = {
            name: value for name, value in options.items() if name in unwanted or takes(task, name)
        }
        with located(place):
            resolved.append(resolve(task, regex=regex, **passed))
    return resolved


def _split_format(argument: str, format: str | None) -> tuple[str, str | None]:
    name, colon, suffix = argument.rpartition(":")
    if not colon or not suffix.isidentifier() or name.lower().endswith(".py"):
        return argument, format
    if format not in (None, suffix):
        raise LengthgenError(f"`{argument}` and `--format {format}` name different formats")
    return name, suffix


def _holds_examples(name: str) -> bool:
    return Path(name).suffix.lower() in example_store.SUFFIXES


def look_up(name: str) -> tuple[TaskKind, str | None]:
    """What kind of task a name stands for, and the text of its file. No code is run."""
    if name in catalogue.NAMES:
        return "catalogue", None
    if is_reference(name):
        return "python", read_reference(name).text
    if _holds_examples(name):
        return "examples", None
    suffix = Path(name).suffix.lower()
    if suffix in crasp.SUFFIXES:
        return "crasp", read_source(name, max_bytes=crasp.MAX_PROGRAM_BYTES).text
    if suffix in dfa_file.SUFFIXES:
        return "dfa", read_source(name, max_bytes=dfa_file.MAX_DFA_BYTES).text
    if suffix == machine_file.SUFFIX:
        return "machine", read_source(name, max_bytes=machine_file.MAX_MACHINE_BYTES).text
    if looks_like_regex(name):
        remedy = "for a regular expression, use `--regex`"
    elif suffix:
        suffixes = (*crasp.SUFFIXES, *dfa_file.SUFFIXES, machine_file.SUFFIX)
        remedy = (
            f"a task's file ends in {', '.join(suffixes)} or .py:name, "
            "and a file of examples in .jsonl, .csv, .tsv, .txt or .src"
        )
    else:
        remedy = suggest(name, catalogue.NAMES, "`lengthgen tasks` lists the names")
    raise LengthgenError(f"unknown task `{shorten(name)}`", remedy)


def build(spec: TaskSpec, near: Path | None = None) -> Task:
    """The task. Its own `spec` has the format and the place of reading filled in.

    `near` is the directory of the run or study that stored the spec, which may keep its examples.
    """
    if spec.kind == "python":
        return _python(spec, load_reference(spec.name, spec.text or ""))
    if spec.kind == "catalogue":
        require_choice("task", spec.name, catalogue.NAMES)
        if spec.name in catalogue.ALGORITHMIC:
            return _algorithmic(spec)
    _require_inputs(spec, {})
    if spec.kind == "examples":
        return _from_examples(spec, near)
    if spec.kind == "machine":
        machine = machine_file.parse(spec.text or "", name=spec.name)
        return MachineTask(_written_answer(spec, list(MachineTask.FORMATS)), machine)
    language = _language(spec)
    formats = catalogue.formats_of(spec.name) if spec.kind == "catalogue" else language.formats
    format = _chosen_format(spec, formats)
    usual_place = "last" if spec.kind == "crasp" or format == "next" else "end"
    spec = spec.model_copy(update={"format": format, "read_at": spec.read_at or usual_place})
    name = spec.name if format == formats[0] else f"{spec.name}:{format}"
    task = in_format(spec, name, language)
    if spec.kind != "catalogue":
        task.train_length = _OWN_LANGUAGE_TRAIN_LENGTH
    return task


def _algorithmic(spec: TaskSpec) -> Task:
    spec = _written_answer(spec, catalogue.formats_of(spec.name))
    make = catalogue.ALGORITHMIC[spec.name][str(spec.format)]
    if spec.inputs is not None:
        _require_inputs(spec, make(spec.model_copy(update={"inputs": None})).inputs)
    return make(spec)


def _from_examples(spec: TaskSpec, near: Path | None) -> Task:
    data = example_store.dataset_for(spec, near)
    formats = EXAMPLE_FORMATS[data.kind]
    if (format := _chosen_format(spec, formats)) == "plain":
        return ExampleTask(_written_answer(spec, ["plain"]), data)
    # As for a C-RASP program, since a verdict rests on one.
    filled_in = spec.model_copy(update={"format": format, "read_at": spec.read_at or "last"})
    return ExampleTask(filled_in, data)


def _python(spec: TaskSpec, definition: object) -> Task:
    if isinstance(definition, TuringProgram):
        _require_inputs(spec, {})
        return SteppedTask(_written_answer(spec, list(SteppedTask.FORMATS)), definition)
    if not isinstance(definition, CustomTask):
        raise LengthgenError(
            f"`{spec.name}` is not a task",
            "make one with `lengthgen.CustomTask(tokens=..., sample=..., answer=..., program=...)`",
        )
    _require_inputs(spec, {})
    return PythonTask(_written_answer(spec, ["plain"]), definition)


def _written_answer(spec: TaskSpec, formats: Sequence[str]) -> TaskSpec:
    if spec.read_at is not None:
        raise LengthgenError(
            f"`{spec.name}` is not a language: the model writes its answer after the prompt",
            "leave out `--read-at`",
        )
    return spec.model_copy(update={"format": _chosen_format(spec, formats)})


def _require_inputs(spec: TaskSpec, known: Collection[str]) -> None:
    if spec.inputs is not None and spec.inputs not in known:
        raise LengthgenError(
            f"`{shorten(spec.name)}` has no inputs called `{shorten(spec.inputs)}`",
            f"it has: {', '.join(known)}" if known else "leave out `--inputs`",
        )


def with_inputs(task: Task, inputs: str | None) -> Task:
    """The same task on another distribution of prompts."""
    if inputs is None:
        return task
    spec = task.spec.model_copy(update={"inputs": inputs})
    _require_inputs(spec, task.inputs)
    return build(spec)


def _chosen_format(spec: TaskSpec, formats: Sequence[str]) -> str:
    if spec.format is not None and spec.format not in formats:
        raise LengthgenError(
            f"`{shorten(spec.name)}` has no format `{shorten(spec.format)}`",
            f"its formats are: {', '.join(formats)}",
        )
    return spec.format or formats[0]


def _language(spec: TaskSpec) -> Language:
    match spec.kind:
        case "catalogue":
            return catalogue.LANGUAGES[spec.name]()
        case "crasp":
            return language_of(crasp.parse(spec.text or "", name=spec.name), spec.alphabet)
        case "dfa":
            dfa = dfa_file.parse_dfa(Source(spec.name, spec.text or ""))
            return RegularLanguage(dfa, f"that of the file's DFA ({len(dfa)} states when minimal)")
        case _:
            dfa = regex_to_dfa(spec.name, spec.alphabet)
            plus = "; `+` repeats, and union is `|`" if uses_plus_like_union(spec.name) else ""
            reading = f"as Python reads it ({len(dfa)} states{plus})"
            return RegularLanguage(dfa, f"`{shorten(spec.name, 200)}` {reading}")
