"""The other ways to pose a task: its formats, places of reading, schemes and architectures."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import TaskOptions
from lengthgen.model.registry import ARCHITECTURES, SCHEMES
from lengthgen.results.settings import DEFAULT_ARCH, NO_POSITIONS
from lengthgen.task.base import Task
from lengthgen.task.black_box.formats import MACHINE_FORMATS
from lengthgen.task.formats.transducer import FedBackTransitions
from lengthgen.task.layout import Labels
from lengthgen.task.resolve import TaskLike, resolve
from lengthgen.task.sources.python import PythonTask

_OTHER_QUESTIONS = frozenset(["state", "next", "step"])
"""Formats that ask for something else than the task's answer, so are no way of getting it."""
_LAST_OUTPUT_ONLY = frozenset(["recognition", "label", "answer"])
_EVERY_OUTPUT = frozenset(["labels", "feedback", "outputs"])


@dataclass(frozen=True)
class Variant:
    """A task as `study` would be given it, with a method."""

    source: TaskLike | None
    regex: str | None
    options: TaskOptions
    pe: str
    arch: str = DEFAULT_ARCH
    _tasks: dict[str, Task] = field(default_factory=dict, compare=False)
    """Shared with the variants that are made from it, so that a function is learned only once."""

    @classmethod
    def of(
        cls,
        source: TaskLike | None,
        regex: str | None,
        pe: str | None,
        arch: str,
        options: TaskOptions,
    ) -> "Variant":
        task = resolve(source, regex=regex, **options)
        spec = task.spec
        if isinstance(source, str | os.PathLike):
            source = spec.name  # without its `:format`
        options = options | {"format": spec.format, "read_at": spec.read_at}
        usual = (
            task.usual_pe if ARCHITECTURES.resolve(arch).traits.takes_positions else NO_POSITIONS
        )
        return cls(source, regex, options, usual if pe is None else pe, arch, {repr(options): task})

    @property
    def format(self) -> str | None:
        return self.options["format"]

    @property
    def task(self) -> Task:
        if (key := repr(self.options)) not in self._tasks:
            self._tasks[key] = resolve(self.source, regex=self.regex, **self.options)
        return self._tasks[key]

    @property
    def published(self) -> str | None:
        """What the paper of its method reports on tasks of this kind."""
        parts = ARCHITECTURES.resolve(self.arch), SCHEMES.resolve(self.pe)
        reports = (each.traits.published.get(self.task.family or "") for each in parts)
        return next(filter(None, reports), None)

    def in_format(self, format: str, pe: str) -> "Variant":
        options = self.options | {"format": format, "read_at": None}
        return replace(self, options=options, pe=pe, arch=DEFAULT_ARCH)


def rewrites(given: Variant) -> Iterator[list[Variant]]:
    """Each rewrite, as its variants under the schemes worth trying, the preferred one first."""
    for pe in dict.fromkeys([NO_POSITIONS, "learned", given.task.usual_pe]):
        if (pe, DEFAULT_ARCH) != (given.pe, given.arch):
            yield [replace(given, pe=pe, arch=DEFAULT_ARCH)]
    if given.options["read_at"] == "end" and isinstance(given.task.layout, Labels):
        # With positions, a marker can look back at the last letter anyway.
        options = given.options | {"read_at": "last"}
        yield [replace(given, options=options, pe=NO_POSITIONS, arch=DEFAULT_ARCH)]
    for usual in _other_formats(given):
        counts = [NO_POSITIONS] if isinstance(usual.task, FedBackTransitions) else []
        yield [replace(usual, pe=pe) for pe in dict.fromkeys([usual.pe, *counts, "learned"])]


def other_methods(given: Variant) -> Iterator[Variant]:
    """Those of which theory or a paper may have something to say, on any format of the task."""
    for arch in ARCHITECTURES.built_in:
        variant = replace(given, arch=arch, pe=NO_POSITIONS)
        is_known = variant.published or ARCHITECTURES.theory_of(arch)
        if is_known and arch not in (given.arch, DEFAULT_ARCH):
            yield variant
    studied = (each for each in _other_formats(given) if each.task.family != given.task.family)
    for posed in (given, *studied):
        for pe in sorted(SCHEMES.built_in.keys() - {NO_POSITIONS, "learned", posed.task.usual_pe}):
            variant = replace(posed, arch=DEFAULT_ARCH, pe=pe)
            has_rule = posed is given and SCHEMES.theory_of(pe) == "periodic rotations"
            if variant != given and (has_rule or variant.published):
                yield variant


def _other_formats(given: Variant) -> Iterator[Variant]:
    """A format that the task is too large for, or a function without a machine, is left out."""
    formats = list(given.task.formats)
    if isinstance(given.task, PythonTask):
        formats += [each for each in MACHINE_FORMATS if each not in formats]
    asks_for_more = given.format in _OTHER_QUESTIONS | _EVERY_OUTPUT
    unsuited = {given.format, *_OTHER_QUESTIONS, *(_LAST_OUTPUT_ONLY if asks_for_more else ())}
    for format in () if given.format == "step" else formats:
        if format not in unsuited:
            with suppress(LengthgenError):
                variant = given.in_format(format, given.pe)
                yield replace(variant, pe=variant.task.usual_pe)


def control_for(suggested: Variant, given: Variant) -> Variant:
    """What to train beside a suggestion, so that only one thing differs.

    Another format is set against the given one under the suggestion's scheme, unless that needs
    the new format. For a language, that is recognition, whose answer the scratchpad ends with.
    """
    if suggested.format == given.format or suggested.published:
        return given
    if given.task.members_only:
        return given.in_format("recognition", suggested.pe)
    return replace(given, pe=suggested.pe, arch=suggested.arch)
