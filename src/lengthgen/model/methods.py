"""The models that a command compares: architectures, each under some position schemes."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from lengthgen.core.errors import LengthgenError
from lengthgen.model.registry import Choice, architecture_traits

Choices: TypeAlias = Choice | Sequence[Choice]
"""One, a list, or names with commas between them."""


class Method(NamedTuple):
    """None stands for the default."""

    arch: Choice | None = None
    pe: Choice | None = None

    @property
    def takes_positions(self) -> bool:
        return self.arch is None or architecture_traits(self.arch).takes_positions


def methods(arch: Choices | None, pe: Choices | None) -> list[Method]:
    """An architecture that takes no scheme comes once, beside those that do.

    If none does, a scheme that was asked for is kept, so that planning refuses it.
    """
    archs, schemes = _listed("architecture", arch), _listed("position scheme", pe)
    takes = [Method(each).takes_positions for each in archs]
    return [
        Method(each, scheme)
        for each, own in zip(archs, takes, strict=True)
        for scheme in (schemes if own or not any(takes) else [None])
    ]


def _listed(what: str, given: Choices | None) -> list[Choice | None]:
    items: list[Choice | None]
    if isinstance(given, str):
        items = [name.strip() for name in given.split(",")]
    else:
        items = list(given) if isinstance(given, list | tuple) else [given]  # type: ignore[list-item]
    if not items:
        raise LengthgenError(f"name at least one {what}")
    return list(dict.fromkeys(items))
