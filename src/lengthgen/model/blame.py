"""Pointing at the line of a user's architecture or position scheme that is at fault."""

import inspect
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import CodeType
from typing import Any

from torch import nn

from lengthgen.core.errors import LengthgenError
from lengthgen.core.user_code import Place, blame
from lengthgen.model.registry import ModelCode

_METHODS = ("forward", "attend", "bias", "rotate", "embed", "numbering", "__init__")
_NOT_THE_USERS = (Path(__file__).parents[1], Path(nn.__file__).parents[1])


@contextmanager
def blamed(
    code: ModelCode | None,
    doing: str,
    model: nn.Module | None = None,
    kind: type[LengthgenError] = LengthgenError,
) -> Iterator[None]:
    """Turn an exception into an error at the last line of the plug-in that it passed through."""
    try:
        yield
    except LengthgenError:
        raise
    except (Exception, SystemExit) as error:
        # `repeatable` reports a lack of memory, on which a study tries fewer workers.
        lacks_memory = isinstance(error, RuntimeError) and "memory" in str(error)
        if lacks_memory or not (code and code.has_plug_in):
            raise
        definitions = _definitions(code, model)
        files = {each.co_filename for each in definitions}
        frames = (frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__))
        passed = [each for each in frames if each.co_filename in files]
        culprit = passed[-1] if passed else None
        found = blame(error, culprit, doing, _start(definitions[0]) if definitions else None)
        raise kind(found.message, found.remedy, found.span) from error


def error_at(code: ModelCode, model: nn.Module, fault: str, remedy: str) -> LengthgenError:
    names = " with ".join(f"`{each.name}`" for each in code if each.code)
    definitions = _definitions(code, model)
    if not definitions:
        return LengthgenError(f"{names} {fault}", remedy)
    return _start(definitions[0]).error(f"{names} {fault}", remedy)


def _definitions(code: ModelCode, model: nn.Module | None) -> list[CodeType]:
    """The user's own functions behind a model, those that compute its logits first."""
    owners = [type(each) for each in model.modules()] if model is not None else []
    owners += [each.load() for each in code if each.code]
    functions: list[Any] = []
    for owner in owners:
        target = owner.func if isinstance(owner, partial) else owner
        is_class = isinstance(target, type)
        functions += [getattr(target, name, None) for name in _METHODS] if is_class else [target]
    found = (inspect.unwrap(each).__code__ for each in functions if inspect.isfunction(each))
    return [
        each
        for each in found
        if not any(map(Path(each.co_filename).is_relative_to, _NOT_THE_USERS))
    ]


def _start(definition: CodeType) -> Place:
    return Place(definition, 0, definition.co_firstlineno)
