"""Libraries that only some commands need."""

from importlib import import_module
from typing import Any

from lengthgen.core.errors import LengthgenError


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise LengthgenError(
            f"this needs the library `{module.partition('.')[0]}`: {error}",
            f"install it with `pip install 'lengthgen[{extra}]'`",
        ) from None
