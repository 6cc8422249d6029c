"""From what a user typed to a task."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

from lengthgen.automata import dfa_file
from lengthgen.automata.regex import regex_to_dfa, uses_plus_like_union
from lengthgen.core.errors import LengthgenError, require_choice, suggest
from lengthgen.core.files import read_source
from lengthgen.core.options import ReadAt
from lengthgen.core.settings import TaskSpec
from lengthgen.core.source import Source
from lengthgen.core.vocabulary import Word, split_alphabet
from lengthgen.core.wording import shorten
from lengthgen.crasp import program as crasp
from lengthgen.task import catalogue
from lengthgen.task.base import Task
from lengthgen.task.formats import PrefixLabelling, Recognition
from lengthgen.task.from_program import language_of
from lengthgen.task.language import Language
from lengthgen.task.regular import RegularLanguage

TaskLike: TypeAlias = str | os.PathLike[str] | crasp.Program
_Kind: TypeAlias = Literal["catalogue", "regex", "dfa", "crasp"]

_OWN_LANGUAGE_TRAIN_LENGTH = 20
"""At 50, a small model rarely fits a language outside C-RASP, and so cannot show that it fails."""


def resolve(
    task: TaskLike | None,
    *,
    regex: str | None = None,
    alphabet: Word | None = None,
    format: str | None = None,
    read_at: ReadAt | None = None,
) -> Task:
    """A catalogue name, a file or a program, each with an optional `:format`; or else a regex."""
    if (task is None) == (regex is None):
        raise LengthgenError(
            "give one task: a name, a file or `--regex`", "`lengthgen tasks` lists the names"
        )
    if read_at is not None:
        require_choice("place to read at", read_at, get_args(ReadAt))
    kind: _Kind
    if task is None:
        kind, name, text = "regex", str(regex), None
    elif isinstance(task, crasp.Program):
        kind, name, text = "crasp", task.source.name if task.source else "<program>", str(task)
        if task.outputs != crasp.parse(text, name=name).outputs:
            raise LengthgenError("as a task, a program answers with `Out`", "rename the rule")
    else:
        name, format = _split_format(os.fspath(task), format)
        kind, text = _look_up(name)
    if alphabet is not None and kind in ("catalogue", "dfa"):
        raise LengthgenError(f"`{name}` has its own alphabet", "leave out `--alphabet`")
    letters = None if alphabet is None else split_alphabet(alphabet)
    return build(
        TaskSpec(kind=kind, name=name, text=text, alphabet=letters, format=format, read_at=read_at)
    )


def resolve_all(
    tasks: Sequence[TaskLike],
    regexes: str | Sequence[str],
    *,
    alphabet: Word | None,
    format: str | None,
    read_at: ReadAt | None,
) -> list[Task]:
    """Several tasks. Each option goes to those that can take it, and some task must."""

    def takes(task: TaskLike | None, option: str) -> bool:
        if not isinstance(task, str | os.PathLike):
            return True
        name, own_format = _split_format(os.fspath(task), None)
        if option == "alphabet":
            return Path(name).suffix.lower() in crasp.SUFFIXES
        return name not in catalogue.ALGORITHMIC and not (option == "format" and own_format)

    given: list[tuple[TaskLike | None, str | None]] = [(task, None) for task in tasks]
    given += [(None, each) for each in ([regexes] if isinstance(regexes, str) else regexes)]
    options: dict[str, Any] = {"alphabet": alphabet, "format": format, "read_at": read_at}
    unwanted = {name for name in options if not any(takes(task, name) for task, _ in given)}
    return [
        resolve(
            task,
            regex=regex,
            **{
                name: value
                for name, value in options.items()
                if name in unwanted or takes(task, name)
            },
        )
        for task, regex in given
    ]


def _split_format(argument: str, format: str | None) -> tuple[str, str | None]:
    name, colon, suffix = argument.rpartition(":")
    if not colon or not suffix.isidentifier():
        return argument, format
    if format not in (None, suffix):
        raise LengthgenError(f"`{argument}` and `--format {format}` name different formats")
    return name, suffix


def _look_up(name: str) -> tuple[_Kind, str | None]:
    if name in catalogue.NAMES:
        return "catalogue", None
    suffix = Path(name).suffix.lower()
    if suffix in crasp.SUFFIXES:
        return "crasp", read_source(name, max_bytes=crasp.MAX_PROGRAM_BYTES).text
    if suffix in dfa_file.SUFFIXES:
        return "dfa", read_source(name, max_bytes=dfa_file.MAX_DFA_BYTES).text
    if any(sign in name for sign in "*+|(["):
        remedy = "for a regular expression, use `--regex`"
    elif suffix:
        remedy = f"a task's file ends in {', '.join(crasp.SUFFIXES + dfa_file.SUFFIXES)}"
    else:
        remedy = suggest(name, catalogue.NAMES, "`lengthgen tasks` lists the names")
    raise LengthgenError(f"unknown task `{shorten(name)}`", remedy)


def build(spec: TaskSpec) -> Task:
    """The task. Its own `spec` has the format and the place of reading filled in."""
    if spec.kind == "catalogue":
        require_choice("task", spec.name, catalogue.NAMES)
        if spec.name in catalogue.ALGORITHMIC:
            return _algorithmic(spec)
    language = _language(spec)
    formats = catalogue.formats_of(spec.name) if spec.kind == "catalogue" else language.formats
    format = _chosen_format(spec, formats)
    usual_place = "last" if spec.kind == "crasp" or format == "next" else "end"
    spec = spec.model_copy(update={"format": format, "read_at": spec.read_at or usual_place})
    name = spec.name if format == formats[0] else f"{spec.name}:{format}"
    task = (Recognition if format == "recognition" else PrefixLabelling)(spec, name, language)
    if spec.kind != "catalogue":
        task.train_length = _OWN_LANGUAGE_TRAIN_LENGTH
    return task


def _algorithmic(spec: TaskSpec) -> Task:
    if spec.read_at is not None:
        raise LengthgenError(
            f"`{spec.name}` is not a language: the model writes its answer after the prompt",
            "leave out `--read-at`",
        )
    format = _chosen_format(spec, catalogue.formats_of(spec.name))
    return catalogue.ALGORITHMIC[spec.name](spec.model_copy(update={"format": format}))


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
        case "regex":
            dfa = regex_to_dfa(spec.name, spec.alphabet)
            plus = "; `+` repeats, and union is `|`" if uses_plus_like_union(spec.name) else ""
            reading = f"as Python reads it ({len(dfa)} states{plus})"
            return RegularLanguage(dfa, f"`{shorten(spec.name, 200)}` {reading}")
