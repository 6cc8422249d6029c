"""Arguments that several workflows take."""

from collections.abc import Sequence

from lengthgen.core.errors import LengthgenError, require_choice
from lengthgen.core.options import POSITION_SCHEMES


def position_schemes(pe: str | Sequence[str]) -> list[str]:
    """The distinct names in `none,learned`, or in a list."""
    names = [name.strip() for name in pe.split(",")] if isinstance(pe, str) else list(pe)
    if not names:
        raise LengthgenError("name at least one position scheme")
    for name in names:
        require_choice("position scheme", name, POSITION_SCHEMES)
    return list(dict.fromkeys(names))
