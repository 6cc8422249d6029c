"""The class of models that a verdict is about."""

from collections.abc import Mapping
from typing import NamedTuple

from lengthgen.core.model_options import OptionValue
from lengthgen.model.registry import ARCHITECTURES, SCHEMES
from lengthgen.results.settings import DEFAULT_ARCH


class ModelClass(NamedTuple):
    """Rules look at what the theory knows of an architecture and a scheme, never at their names."""

    arch: str
    pe: str
    packed: bool
    """Whether a training context holds several examples."""
    family: str | None
    """What the theory takes the architecture for, if it knows it."""
    positions: str | None
    """What the theory takes the position scheme for, if it knows it."""
    options: tuple[tuple[str, OptionValue], ...] = ()

    @property
    def is_transformer(self) -> bool:
        return self.family == "transformer"

    @property
    def has_absolute_positions(self) -> bool:
        return self.positions == "absolute positions"

    @property
    def has_windows(self) -> bool:
        return self.positions == "windows"

    @property
    def has_crasp_theory(self) -> bool:
        """Whether the theorems of Huang et al. (2025) are about these models."""
        return self.is_transformer and self.positions in ("no positions", "absolute positions")


def model_class(
    pe: str,
    *,
    arch: str = DEFAULT_ARCH,
    packed: bool = False,
    options: Mapping[str, OptionValue] | None = None,
) -> ModelClass:
    """From names alone, so no plug-in is run. The theory knows none of those."""
    theories = ARCHITECTURES.theory_of(arch), SCHEMES.theory_of(pe)
    return ModelClass(arch, pe, packed, *theories, tuple((options or {}).items()))
