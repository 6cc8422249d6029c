"""The other ways to pose a task: its formats, position schemes and places of reading."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from lengthgen.core.options import TaskOptions
from lengthgen.task.base import Task
from lengthgen.task.layout import Labels
from lengthgen.task.resolve import TaskLike, resolve

_OTHER_QUESTIONS = frozenset(["state", "next", "step"])
"""Formats that ask for something else than the task's answer, so are no way of getting it."""


@dataclass(frozen=True)
class Variant:
    """A task as `study` would be given it, with a position scheme."""

    source: TaskLike | None
    regex: str | None
    options: TaskOptions
    pe: str

    @classmethod
    def of(
        cls, source: TaskLike | None, regex: str | None, pe: str | None, options: TaskOptions
    ) -> "Variant":
        task = resolve(source, regex=regex, **options)
        spec = task.spec
        if isinstance(source, str | os.PathLike):
            source = spec.name  # without its `:format`
        options = options | {"format": spec.format, "read_at": spec.read_at}
        return cls(source, regex, options, task.usual_pe if pe is None else pe)

    @property
    def format(self) -> str | None:
        return self.options["format"]

    @cached_property
    def task(self) -> Task:
        return resolve(self.source, regex=self.regex, **self.options)

    def in_format(self, format: str, pe: str) -> "Variant":
        return replace(self, options=self.options | {"format": format, "read_at": None}, pe=pe)


def rewrites(given: Variant) -> Iterator[list[Variant]]:
    """Each rewrite, as its variants under the schemes worth trying, the preferred one first."""
    for pe in dict.fromkeys(["none", "learned", given.task.usual_pe]):
        if pe != given.pe:
            yield [replace(given, pe=pe)]
    if given.options["read_at"] == "end" and isinstance(given.task.layout, Labels):
        # With positions, a marker can look back at the last letter anyway.
        yield [replace(given, options=given.options | {"read_at": "last"}, pe="none")]
    if given.format == "step":
        return
    for format in given.task.formats:
        asks_less = format == "recognition" and given.format in _OTHER_QUESTIONS
        if format != given.format and format not in _OTHER_QUESTIONS and not asks_less:
            usual_pe = given.in_format(format, given.pe).task.usual_pe
            yield [given.in_format(format, pe) for pe in dict.fromkeys([usual_pe, "learned"])]


def control_for(suggested: Variant, given: Variant) -> Variant:
    """What to train beside a suggestion, so that only one thing differs.

    Another format is set against the given one under the suggestion's scheme. For a language, that
    is recognition, whose answer the scratchpad ends with.
    """
    if suggested.format == given.format:
        return given
    if given.task.members_only:
        return given.in_format("recognition", suggested.pe)
    return replace(given, pe=suggested.pe)
