"""What every command does with its arguments."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar, get_args

from lengthgen.core.outputs import tracking_inputs

P = ParamSpec("P")
R = TypeVar("R")


def command(function: Callable[P, R]) -> Callable[P, R]:
    """Makes a public function: no file that it reads can be replaced by one that it writes.

    Each key of its `**options: Unpack[...]` becomes a keyword of its own, which `help` shows, and
    any other keyword is refused.
    """
    signature = _with_options_spelt_out(inspect.signature(function))

    @wraps(function)
    def public(*arguments: P.args, **keywords: P.kwargs) -> R:
        for name in keywords.keys() - signature.parameters.keys():
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
        with tracking_inputs():
            return function(*arguments, **keywords)

    public.__signature__ = signature  # type: ignore[attr-defined]
    return public


def _with_options_spelt_out(signature: inspect.Signature) -> inspect.Signature:
    parameters = []
    for each in signature.parameters.values():
        if each.kind is not each.VAR_KEYWORD:
            parameters.append(each)
            continue
        (options,) = get_args(each.annotation)
        parameters += [
            inspect.Parameter(name, each.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in options.__annotations__.items()
        ]
    return signature.replace(parameters=parameters)
