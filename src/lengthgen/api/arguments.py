"""Arguments that several commands take."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lengthgen.core.errors import LengthgenError, require_choice
from lengthgen.core.options import POSITION_SCHEMES
from lengthgen.task.sources.examples.files import target_files


def position_schemes(pe: str | Sequence[str]) -> list[str]:
    """The distinct names in `none,learned`, or in a list."""
    names = [name.strip() for name in pe.split(",")] if isinstance(pe, str) else list(pe)
    if not names:
        raise LengthgenError("name at least one position scheme")
    for name in names:
        require_choice("position scheme", name, POSITION_SCHEMES)
    return list(dict.fromkeys(names))


def require_other_than(source: Path, out: Path) -> None:
    """Writing `out` must spare the input and, if its answers are in a second file, that too."""
    for path in (source, *target_files(source)):
        with suppress(OSError):
            if out.samefile(path):
                raise LengthgenError(f"{out} is the input, and would be lost", "name another file")
