"""A user's regular language: a regular expression or an automaton, which may have outputs."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from lengthgen.automata import dfa_file
from lengthgen.automata.diagram import machine_of
from lengthgen.automata.moore import Moore
from lengthgen.automata.regex import regex_to_dfa, uses_plus_like_union
from lengthgen.core.errors import located
from lengthgen.core.files import read_source
from lengthgen.core.options import TaskOptions
from lengthgen.core.source import Source
from lengthgen.core.wording import shorten
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.formats.labels import in_format
from lengthgen.task.formats.language import Language
from lengthgen.task.formats.regular import RegularLanguage
from lengthgen.task.formats.transducer import Transducer, in_layout
from lengthgen.task.sources.base import TaskSource
from lengthgen.task.sources.finite_machine import FiniteMachine

_TRAIN_LENGTH = 20
"""At 50, a small model rarely fits a language outside C-RASP, and so cannot show that it fails."""


class Regex(NamedTuple):
    """A pattern, which as a string could be mistaken for a name."""

    pattern: str


class LanguageSource(TaskSource):
    def takes(self, option: str, value: object, task: Callable[[], Task]) -> bool:
        return option in ("format", "read_at") or super().takes(option, value, task)


def language_task(spec: TaskSpec, language: Language) -> Task:
    task = in_format(spec, language)
    task.train_length = _TRAIN_LENGTH
    return task


class RegexSource(LanguageSource):
    kind = "regex"
    options = ("alphabet",)

    def recognizes(self, given: object, options: TaskOptions) -> bool:
        return isinstance(given, Regex)

    def spec(self, given: object, options: TaskOptions) -> TaskSpec:
        assert isinstance(given, Regex)
        return TaskSpec(kind=self.kind, name=given.pattern)

    def build(self, spec: TaskSpec, given: object = None, near: Path | None = None) -> Task:
        dfa = regex_to_dfa(spec.name, spec.alphabet)
        plus = "; `+` repeats, and union is `|`" if uses_plus_like_union(spec.name) else ""
        reading = f"as Python reads it ({len(dfa)} states{plus})"
        return language_task(spec, RegularLanguage(dfa, f"`{shorten(spec.name, 200)}` {reading}"))


class DfaSource(LanguageSource):
    """An automaton, with accepting states or with outputs."""

    kind = "dfa"
    suffixes = dfa_file.SUFFIXES

    def recognizes(self, given: object, options: TaskOptions) -> bool:
        return isinstance(given, FiniteMachine) or super().recognizes(given, options)

    def spec(self, given: object, options: TaskOptions) -> TaskSpec:
        if isinstance(given, FiniteMachine):
            return TaskSpec(kind=self.kind, name=given.name, text=given.text)
        text = read_source(str(given), max_bytes=dfa_file.MAX_DFA_BYTES).text
        return TaskSpec(kind=self.kind, name=str(given), text=text)

    def build(self, spec: TaskSpec, given: object = None, near: Path | None = None) -> Task:
        diagram = dfa_file.read_diagram(Source(spec.name, spec.text or ""))
        with located(spec.name):
            found = (
                dfa_file.weighted_dfa(diagram) if diagram.outputs is None else machine_of(diagram)
            )
        size = f"({len(found)} states when minimal)"
        if isinstance(found, Moore):
            description = f"{diagram.description or 'the given one'} {size}"
            return in_layout(spec, Transducer(found, description))
        description = (diagram.description or "that of the file's DFA") + f" {size}"
        return language_task(spec, RegularLanguage(found, description, inputs=spec.inputs))


def machine_task(machine: FiniteMachine, spec: TaskSpec) -> Task:
    """For a machine that code gave. Its runs store the machine, and need that code no more."""
    return DfaSource().build(spec.model_copy(update={"kind": "dfa", "text": machine.text}))
