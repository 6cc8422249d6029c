"""A user's regular language: a regular expression or an automaton."""

from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from lengthgen.automata import dfa_file
from lengthgen.automata.regex import regex_to_dfa, uses_plus_like_union
from lengthgen.core.files import read_source
from lengthgen.core.options import TaskOptions
from lengthgen.core.source import Source
from lengthgen.core.wording import shorten
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.formats.labels import in_format
from lengthgen.task.formats.language import Language
from lengthgen.task.formats.regular import RegularLanguage
from lengthgen.task.sources.base import TaskSource

_TRAIN_LENGTH = 20
"""At 50, a small model rarely fits a language outside C-RASP, and so cannot show that it fails."""


class Regex(NamedTuple):
    """A pattern, which as a string could be mistaken for a name."""

    pattern: str


class LanguageSource(TaskSource):
    @abstractmethod
    def _language(self, spec: TaskSpec) -> Language: ...

    def build(self, spec: TaskSpec, given: object = None, near: Path | None = None) -> Task:
        task = in_format(spec, self._language(spec))
        task.train_length = _TRAIN_LENGTH
        return task

    def takes(self, option: str, value: object, task: Callable[[], Task]) -> bool:
        return option in ("format", "read_at") or super().takes(option, value, task)


class RegexSource(LanguageSource):
    kind = "regex"
    options = ("alphabet",)

    def recognizes(self, given: object, options: TaskOptions) -> bool:
        return isinstance(given, Regex)

    def spec(self, given: object, options: TaskOptions) -> TaskSpec:
        assert isinstance(given, Regex)
        return TaskSpec(kind=self.kind, name=given.pattern)

    def _language(self, spec: TaskSpec) -> Language:
        dfa = regex_to_dfa(spec.name, spec.alphabet)
        plus = "; `+` repeats, and union is `|`" if uses_plus_like_union(spec.name) else ""
        reading = f"as Python reads it ({len(dfa)} states{plus})"
        return RegularLanguage(dfa, f"`{shorten(spec.name, 200)}` {reading}")


class DfaSource(LanguageSource):
    kind = "dfa"
    suffixes = dfa_file.SUFFIXES

    def spec(self, given: object, options: TaskOptions) -> TaskSpec:
        text = read_source(str(given), max_bytes=dfa_file.MAX_DFA_BYTES).text
        return TaskSpec(kind=self.kind, name=str(given), text=text)

    def _language(self, spec: TaskSpec) -> Language:
        dfa = dfa_file.parse_dfa(Source(spec.name, spec.text or ""))
        description = f"that of the file's DFA ({len(dfa)} states when minimal)"
        return RegularLanguage(dfa, description, inputs=spec.inputs)
