"""Giving a name to a user's task, position scheme or architecture."""

import re
from collections.abc import Callable
from typing import Any

from lengthgen.core.errors import LengthgenError
from lengthgen.core.wording import shorten
from lengthgen.model.registry import ARCHITECTURES, SCHEMES
from lengthgen.model.traits import SchemeTraits
from lengthgen.task.catalogue import TASKS
from lengthgen.task.sources.custom import CustomTask
from lengthgen.turing import TuringProgram


def register(name: str, target: CustomTask | TuringProgram | Callable[..., Any]) -> None:
    """From now on in this process, `name` stands for this task, `pe` or `arch`.

    A subclass of `PositionScheme` is a position scheme, and any other class or function an
    architecture. A name may be registered again, but a built-in one cannot be taken.
    """
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z_][\w-]{0,99}", name)):
        raise LengthgenError(
            f"`{shorten(str(name))}` cannot be a name", "use letters, digits, `_` and `-`"
        )
    if isinstance(target, CustomTask | TuringProgram):
        TASKS.register(name, target)
    elif isinstance(getattr(target, "traits", None), SchemeTraits):
        SCHEMES.register(name, target)
    elif callable(target):
        ARCHITECTURES.register(name, target)
    else:
        raise LengthgenError(
            f"a {type(target).__name__} is no task, position scheme or architecture",
            "give a `CustomTask`, a subclass of `PositionScheme`, or a model's class",
        )
