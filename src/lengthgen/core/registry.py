"""Things that are looked up by name: tasks, position schemes and architectures."""

from collections.abc import Callable, Mapping
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import Generic, TypeVar

from lengthgen.core.errors import LengthgenError, require_choice
from lengthgen.core.user_code import blaming

T = TypeVar("T")


class Registry(Generic[T]):
    """The built-in names, then those of installed packages, then those given to `register`.

    Nothing is looked for or loaded until it is asked for, so a list of names loads no torch.
    """

    def __init__(
        self, kind: str, group: str, built_in: Callable[[], Mapping[str, T | EntryPoint]]
    ) -> None:
        self.kind = kind
        self._group = group
        self._find_built_in = built_in
        self._registered: dict[str, T] = {}

    @cached_property
    def built_in(self) -> Mapping[str, T | EntryPoint]:
        return self._find_built_in()

    @cached_property
    def installed(self) -> Mapping[str, EntryPoint]:
        """A package cannot take a built-in name: stored runs would change their meaning."""
        found = entry_points(group=self._group)
        return {each.name: each for each in found if each.name not in self.built_in}

    def register(self, name: str, target: T) -> None:
        """A name may be registered again, as when a notebook's cell is run again."""
        if name in self.built_in or name in self.installed:
            raise LengthgenError(f"the {self.kind} `{name}` exists already", "choose another name")
        self._registered[name] = target

    def names(self) -> tuple[str, ...]:
        return (*self.built_in, *self.installed, *self._registered)

    def __contains__(self, name: str) -> bool:
        return name in self.built_in or name in self._registered or name in self.installed

    def get(self, name: str) -> T:
        if name not in self:
            require_choice(self.kind, name, self.names())
        if name in self._registered:
            return self._registered[name]
        target = self.built_in[name] if name in self.built_in else self.installed[name]
        if not isinstance(target, EntryPoint):
            return target
        with blaming(target, f"loading the {self.kind} `{name}` from {target.value}"):
            loaded: T = target.load()
        return loaded
