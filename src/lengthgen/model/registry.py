"""Position schemes and architectures, by name, entry point, `file.py:name` or object.

A built-in one is a file of `schemes/` or `architectures/`: the file's name is its name, and the
file's first class is its class. Its traits are read from the text, so planning loads no torch.
"""

import ast
import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from lengthgen.core.errors import LengthgenError, require_choice
from lengthgen.core.registry import Registry
from lengthgen.core.user_code import Identity, UserCode, is_reference, load_code
from lengthgen.model.traits import PLAIN_MODULE, TRANSFORMER, ArchitectureTraits, SchemeTraits
from lengthgen.results.settings import DEFAULT_ARCH, RunSettings

Choice: TypeAlias = str | os.PathLike[str] | Callable[..., Any] | Identity
"""What `arch` and `pe` take. An `Identity` stands for the code of a run that was planned here."""


T = TypeVar("T", SchemeTraits, ArchitectureTraits)


@dataclass(frozen=True)
class Component(Generic[T]):
    """A position scheme or an architecture."""

    name: str
    traits: T
    load: Callable[[], Any]
    """Gives its class or function."""
    code: Identity | None = None
    """None for a built-in one."""


class Components(Registry[Callable[..., Any]], Generic[T]):
    def __init__(self, kind: str, group: str, folder: str, keyword: str, plain: T) -> None:
        super().__init__(kind, group, self._discover)
        self.keyword = keyword
        self._folder = Path(__file__).with_name(folder)
        self._plain: T = plain
        self._traits: dict[str, T] = {}
        self._in_memory: dict[Identity, Component[T]] = {}

    def resolve(self, given: Choice) -> Component[T]:
        """This runs the file of a plug-in."""
        if isinstance(given, Identity):
            return self._planned(given)
        if not isinstance(given, str | os.PathLike):
            return self._plug_in(load_code(given, name=self._name_of(given)))
        name = os.fspath(given)
        if name in self.built_in:
            return Component(name, self._traits[name], self.built_in_loader(name))
        if is_reference(name):
            return self._plug_in(load_code(str(Path(name))))
        if name in self.installed:
            return self._plug_in(load_code(self.installed[name]))
        return self._plug_in(load_code(self.get(name), name=name))

    def built_in_loader(self, name: str) -> Callable[[], Any]:
        require_choice(self.kind, name, self.built_in)
        entry = self.built_in[name]
        assert isinstance(entry, EntryPoint)
        return entry.load

    def theory_of(self, name: str) -> str | None:
        """Runs no code, so it serves for the name in a stored run too."""
        return self._traits[name].theory if name in self.built_in else None

    def reopen(self, name: str, code: Identity | None, given: Choice | None) -> Component[T]:
        """That of a stored model. A file that the model names is never run on its word alone."""
        flag = f"--{self.keyword}"
        if code is None:
            require_choice(self.kind, name, self.built_in)
            if given not in (None, name):
                raise LengthgenError(
                    f"this model has the built-in {self.kind} `{name}`", f"leave out `{flag}`"
                )
            return self.resolve(name)
        if given is None and (name not in self or is_reference(name)):
            remedy = f"pass the same object again, as `{self.keyword}=`"
            if code.portable:
                remedy = f"install the package that provides `{name}`"
            if is_reference(name):
                remedy = f"add `{flag} {name}` (`{self.keyword}=` in Python), if you trust the file"
            raise LengthgenError(
                f"this model's {self.kind} `{name}` is Python code, and opening a model never "
                "runs code",
                remedy,
            )
        found = self.resolve(name if given is None else given)
        if found.code is None or found.code.digest != code.digest:
            raise LengthgenError(
                f"`{found.name}` is not the {self.kind} that this model was trained with: it, or "
                "something that it imports or reads, is different",
                f"give `{flag}` the code of `{name}` as it was then, or train again",
            )
        return found

    def _planned(self, code: Identity) -> Component[T]:
        if code in self._in_memory:
            return self._in_memory[code]
        if not code.portable:
            raise LengthgenError(
                f"the {self.kind} `{code.reference}` is an object of another process",
                f"put it in a file, and name it as `--{self.keyword} file.py:name`",
            )
        loaded = load_code(self.installed.get(code.reference, code.reference))
        loaded.require(code)
        return self._plug_in(loaded)

    def _plug_in(self, loaded: UserCode) -> Component[T]:
        target, code = loaded.target, loaded.identity()
        if not callable(target) or (hasattr(target, "forward") and not isinstance(target, type)):
            raise LengthgenError(
                f"the {self.kind} `{code.reference}` is a {type(target).__name__} object, and each "
                "run has to build a new one from its own seed",
                "name its class, or a function that builds it",
            )
        traits = getattr(target, "traits", None)
        if not isinstance(traits, type(self._plain)):
            traits = self._plain
        component = Component(code.reference, traits, lambda: target, code)
        if not code.portable:
            self._in_memory[code] = component
        return component

    def _name_of(self, target: object) -> str:
        """Never a built-in name, which would get the built-in one's verdict."""
        name = getattr(target, "__name__", type(target).__name__)
        return f"own_{name}" if name in self.built_in or name in self.installed else name

    def _discover(self) -> dict[str, EntryPoint]:
        found = {}
        for path in sorted(self._folder.glob("[a-z]*.py")):
            body = ast.parse(path.read_bytes()).body
            first = next(node for node in body if isinstance(node, ast.ClassDef))
            target = f"{__package__}.{self._folder.name}.{path.stem}:{first.name}"
            found[path.stem] = EntryPoint(path.stem, target, self._group)
            self._traits[path.stem] = type(self._plain)(**_stated_traits(first))
        return found


def _stated_traits(definition: ast.ClassDef) -> dict[str, Any]:
    for statement in definition.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id="traits")], value=ast.Call(keywords=keywords)):
                return {str(each.arg): ast.literal_eval(each.value) for each in keywords}
    return {}


class _Architectures(Components[ArchitectureTraits]):
    def _discover(self) -> dict[str, EntryPoint]:
        """The transformer lies outside the folder, since the compiler builds on it too."""
        self._traits[DEFAULT_ARCH] = TRANSFORMER
        default = EntryPoint(DEFAULT_ARCH, f"{__package__}.transformer:Transformer", self._group)
        return {DEFAULT_ARCH: default, **super()._discover()}


SCHEMES = Components(
    "position scheme", "lengthgen.position_schemes", "schemes", "pe", SchemeTraits()
)
ARCHITECTURES = _Architectures(
    "architecture", "lengthgen.architectures", "architectures", "arch", PLAIN_MODULE
)


def scheme_traits(pe: Choice) -> SchemeTraits:
    return SCHEMES.resolve(pe).traits


def architecture_traits(arch: Choice) -> ArchitectureTraits:
    return ARCHITECTURES.resolve(arch).traits


class ModelCode(NamedTuple):
    arch: Component[ArchitectureTraits]
    pe: Component[SchemeTraits]

    @property
    def has_plug_in(self) -> bool:
        return bool(self.arch.code or self.pe.code)


def planned_code(settings: RunSettings) -> ModelCode:
    """For a run that the user has asked for. This runs the files that the settings name."""
    return ModelCode(
        ARCHITECTURES.resolve(settings.arch_code or settings.arch),
        SCHEMES.resolve(settings.pe_code or settings.pe),
    )


def reopened_code(settings: RunSettings, arch: Choice | None, pe: Choice | None) -> ModelCode:
    """For a stored model, which may be anybody's. Only what the user names again is run."""
    return ModelCode(
        ARCHITECTURES.reopen(settings.arch, settings.arch_code, arch),
        SCHEMES.reopen(settings.pe, settings.pe_code, pe),
    )
